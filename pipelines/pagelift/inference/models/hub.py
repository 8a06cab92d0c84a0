"""Download official models from the PaddlePaddle repositories on huggingface.co."""

from __future__ import annotations

import hashlib
import io
import logging
import os
import re
import shutil
from pathlib import Path
from typing import Any

import huggingface_hub
from filelock import FileLock
from huggingface_hub.utils.tqdm import tqdm

from pagelift.core.errors import brief
from pagelift.inference.models.folder import CONFIG_FILE, FILES, ModelFolder, WeightsFormat

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 6


class DownloadError(Exception):
    pass


class NoAnswerError(DownloadError):
    pass


def download(name: str, kind: WeightsFormat, root: Path) -> ModelFolder:
    """The folder appears whole or not at all, and one process at a time fills it."""
    repository = f"{name}_onnx" if kind == "onnx" else name
    folder, staging = ModelFolder(root / repository), root / f".{repository}.partial"
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / f".{repository}.lock"):
            if kind not in folder.formats:
                shutil.rmtree(staging, ignore_errors=True)
                for file in (CONFIG_FILE, *FILES[kind]):
                    _fetch(repository, file, staging)
                shutil.rmtree(staging / ".cache", ignore_errors=True)
                shutil.rmtree(folder.path, ignore_errors=True)
                staging.rename(folder.path)
    except OSError as error:
        raise DownloadError(
            f"{root} can't be written ({error.strerror}); choose another --cache-dir"
        ) from error
    return folder


def _fetch(repository: str, file: str, folder: Path) -> None:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    source = f"PaddlePaddle/{repository}"

    class Progress(tqdm):
        """Reports through the log, which also reaches the user from a worker."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> bool:
            log.info("downloading %s/%s", repository, file, extra={"progress": (self.n, self.total)})
            return True

    huggingface_hub.utils.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        # Asked first with our own time limit: the library would retry a dead host for minutes.
        url = huggingface_hub.hf_hub_url(source, file, endpoint=endpoint)
        etag = huggingface_hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS, endpoint=endpoint).etag
        huggingface_hub.hf_hub_download(
            source, file, local_dir=folder, endpoint=endpoint, force_download=True, tqdm_class=Progress
        )
    except Exception as error:  # the HTTP client's own errors come through, and differ by version
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status:
            raise DownloadError(f"{endpoint} answered {status} for {source}") from error
        raise NoAnswerError(f"{endpoint} did not deliver it ({brief(error, 100)})") from error
    if etag and re.fullmatch("[0-9a-f]{64}", etag):  # a large file's tag is its SHA-256
        with (folder / file).open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != etag:
                raise DownloadError(f"{file} from {endpoint} arrived damaged")
