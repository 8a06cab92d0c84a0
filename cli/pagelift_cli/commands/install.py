"""The `install` command: add extras to the environment that pagelift runs in, with the installer that it has."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement

from pagelift.config.load import suggest
from pagelift.inference.backends.installed import cudnn_wheels
from pagelift.inference.doctor import onnxruntime_has_cuda
from pagelift.records.errors import ConfigError, UnavailableError
from pagelift_cli import display

# Each of these shares its folder with another package, which has to go.
_RIVALS = {
    "onnxruntime-gpu": "onnxruntime",
    "paddlepaddle-gpu": "paddlepaddle",
    "opencv-contrib-python-headless": "opencv-contrib-python",
}


def install_extras(extras: Sequence[str], index: str | None) -> None:
    known = metadata.metadata("pagelift").get_all("Provides-Extra", [])
    for extra in extras:
        if extra not in known:
            raise ConfigError(f"there is no extra {extra!r}; {suggest(extra, known)}")
    if "paddle-gpu" in extras and not index:
        raise ConfigError("Paddle's GPU build is only on Paddle's own index; give its address with --index")
    wanted = _requirements(extras)
    if not wanted:
        raise UnavailableError(f"this platform has no packages for {' '.join(extras)}")
    options = ["--extra-index-url", index] if index else []
    if any(one.name.endswith("-gpu") for one in wanted):
        _check_cudnn([*options, *map(str, wanted)])
    # Nothing is removed until all that takes its place is there.
    _run("install", *options, *map(str, wanted))
    for name in (one.name for one in wanted if _is_installed(_RIVALS.get(one.name))):
        _run("uninstall", _RIVALS[name])
        _run("install", *options, "--force-reinstall", "--no-deps", f"{name}=={metadata.version(name)}")
    if any(one.name == "onnxruntime-gpu" for one in wanted):
        if not onnxruntime_has_cuda():
            raise UnavailableError(
                "onnxruntime-gpu is installed, but lists no CUDA provider; run `pagelift doctor`"
            )
        display.say("ONNX Runtime lists its CUDA provider.")
    display.say(f"Installed {' and '.join(extras)}. Run this again after you upgrade pagelift.")


def _check_cudnn(arguments: Sequence[str]) -> None:
    """Refuse an installation that would put cuDNN's builds for two versions of CUDA into one folder."""
    plan = subprocess.run(_command("install", "--dry-run", *arguments), capture_output=True)
    planned = re.findall(rb"nvidia[-_]cudnn[-_](cu\d+)", plan.stdout + plan.stderr)
    if len(wheels := cudnn_wheels() | {f"nvidia-cudnn-{cuda.decode()}" for cuda in planned}) > 1:
        raise UnavailableError(
            f"nothing was installed, because {' and '.join(sorted(wheels))} would overwrite each other's libraries",
            "Install ONNX Runtime's and Paddle's GPU builds in separate environments, "
            "or first uninstall the other one with its cuDNN.",
        )


def _requirements(extras: Sequence[str]) -> list[Requirement]:
    wanted = []
    for requirement in map(Requirement, metadata.requires("pagelift") or ()):
        if (marker := requirement.marker) and any(marker.evaluate({"extra": extra}) for extra in extras):
            requirement.marker = None
            wanted.append(requirement)
    return wanted


def _is_installed(name: str | None) -> bool:
    return bool(name and list(metadata.distributions(name=name)))


def _command(action: str, *arguments: str) -> list[str]:
    """uv makes environments without pip."""
    if find_spec("pip"):
        return [
            sys.executable,
            "-m",
            "pip",
            action,
            *(["--yes"] if action == "uninstall" else []),
            *arguments,
        ]
    if uv := shutil.which("uv"):
        return [uv, "pip", action, "--python", sys.executable, *arguments]
    raise UnavailableError("this environment has no pip, and uv is not on the PATH")


def _run(action: str, *arguments: str) -> None:
    if subprocess.run(_command(action, *arguments), stdout=sys.stderr).returncode:
        raise UnavailableError(f"the installer could not {action} those packages; its own message is above")
