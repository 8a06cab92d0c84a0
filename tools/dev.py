"""Set up .venv, and run the demo or the tests in it: python -m tools.dev demo|test|test-quick

It needs only Python, on any system. The Makefile calls it too.
"""

import argparse
import os
import subprocess
import venv
from pathlib import Path

_VENV = Path(".venv")
_PYTHON = _VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_TEST_MODELS = Path(".test-models")
_REQUIREMENTS = (Path("pyproject.toml"), Path("constraints.txt"))
_EXTRAS = {
    "product": "",
    "dev": "[dev,paddle,openvino,formula,mcp,serve,ray,vlm]",
    "training": "[training]",
}
_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "PYTHONUTF8": "1",  # the tests read and write UTF-8 without saying so
}


def _python(*arguments: str | Path) -> None:
    if status := subprocess.run([_PYTHON, *arguments], env=os.environ | _ENVIRONMENT).returncode:
        raise SystemExit(status)


def _pip_install(*arguments: str) -> None:
    _python(
        "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt", *arguments
    )


def _is_newer(stamp: Path, sources: tuple[Path, ...]) -> bool:
    return stamp.exists() and all(stamp.stat().st_mtime >= source.stat().st_mtime for source in sources)


def install(group: str) -> None:
    stamp = _VENV / f".installed-{group}"
    if _is_newer(stamp, _REQUIREMENTS):
        return
    if not _PYTHON.exists():
        venv.create(_VENV, with_pip=True, symlinks=os.name != "nt")
    _pip_install("-e", f".{_EXTRAS[group]}")
    # OpenCV links libGL, which slim systems lack. Its headless build does the same work without.
    if subprocess.run([_PYTHON, "-c", "import cv2"], capture_output=True).returncode:
        _pip_install("--force-reinstall", "--no-deps", "opencv-contrib-python-headless")
    stamp.touch()


def build_test_models() -> None:
    install("dev")
    stamp = _TEST_MODELS / ".complete"
    if not _is_newer(stamp, tuple(Path("tools/test_models").glob("*.py"))):
        _python("-m", "tools.test_models", _TEST_MODELS)
        stamp.touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "task", choices=["demo", "test", "test-quick", "test-models", "install-dev", "install-training"]
    )
    task = parser.parse_args().task
    if task == "demo":
        install("product")
        _python("-m", "tools.demo")
    elif task in ("test", "test-quick"):
        build_test_models()
        _python("-m", "pytest", "-n", "2", "-q", *(["-m", "quick"] if task == "test-quick" else []))
    elif task == "test-models":
        build_test_models()
    else:
        install(task.removeprefix("install-"))


if __name__ == "__main__":
    main()
