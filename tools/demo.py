"""Parse samples/ with the official models, or as a self-test with the test models if those are unavailable."""

import os
import subprocess
import sys
from pathlib import Path

_OUTPUT = Path("demo-output")
_TEST_MODELS = Path(".test-models")
_PAGELIFT = str(Path(".venv", "Scripts" if os.name == "nt" else "bin", "pagelift"))
_SELF_TEST_NOTE = f"""
This was a self-test on third parties' copies of the weights. For real work, get the official models:
  {_PAGELIFT} models pull                    where huggingface.co can be reached
  HF_ENDPOINT=URL {_PAGELIFT} models pull    from a mirror
  {_PAGELIFT} parse --models-dir DIR ...     from a folder of PaddleX models"""


def main() -> int:
    command = [_PAGELIFT, "parse", "samples", "-o", str(_OUTPUT), "-f", "json,md,html,csv,overlay"]
    official = subprocess.run([_PAGELIFT, "models", "pull"]).returncode == 0
    if not official:
        print(
            "\nThe official models are unavailable, so the samples are parsed as a self-test.\n", flush=True
        )
        if not (
            _TEST_MODELS / "PP-OCRv4_mobile_seal_det" / "inference.yml"
        ).exists():  # the last to be written
            subprocess.run(
                [sys.executable, "-m", "tools.test_models", _TEST_MODELS, "--without-paddle"], check=True
            )
        command += ["--models-dir", str(_TEST_MODELS)]
    status = subprocess.run(command).returncode
    print(f"\nRan: {' '.join(command)}")
    print(f"The output is in {_OUTPUT}/. Start with {_OUTPUT}/report.pdf/document.md or document.html.")
    if not official:
        print(_SELF_TEST_NOTE)
    return status


if __name__ == "__main__":
    sys.exit(main())
