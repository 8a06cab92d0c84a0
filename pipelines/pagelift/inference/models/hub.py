"""Download official models from the PaddlePaddle repositories on huggingface.co."""

from __future__ import annotations

import io
import logging
import os
import re
import shutil
import time
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal

import huggingface_hub
from huggingface_hub.utils.tqdm import tqdm

from pagelift.config.backends import WeightsFormat
from pagelift.inference.models.folder import CONFIG_FILE, FILES, REVISION_FILE, ModelFolder
from pagelift.records.errors import brief
from pagelift.system.files import sha256_of

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 6
# The statuses that huggingface_hub retries, and its waits in seconds.
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_WAITS = (1, 2, 4, 8, 8)


class DownloadError(Exception):
    pass


class NoAnswerError(DownloadError):
    pass


def repository_of(name: str, kind: WeightsFormat) -> str:
    return f"{name}_onnx" if kind == "onnx" else name


def download(name: str, kind: WeightsFormat, root: Path, retry: bool) -> ModelFolder:
    """Download a model's folder atomically, with all files from one revision. The caller holds its lock."""
    repository = repository_of(name, kind)
    folder, staging = ModelFolder(root / repository), root / f".{repository}.partial"
    if kind not in folder.formats:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        revision = _fetch(repository, CONFIG_FILE, "main", staging, retry)
        for file in FILES[kind]:
            _fetch(repository, file, revision, staging, retry=True)
        (staging / REVISION_FILE).write_text(f"{revision}\n")
        shutil.rmtree(staging / ".cache", ignore_errors=True)
        shutil.rmtree(folder.path, ignore_errors=True)
        staging.rename(folder.path)
    return folder


def _fetch(repository: str, file: str, revision: str, folder: Path, retry: bool) -> str:
    """Download one file, and return the commit that it came from."""
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    source = f"PaddlePaddle/{repository}"
    huggingface_hub.utils.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        url = huggingface_hub.hf_hub_url(source, file, revision=revision, endpoint=endpoint)
        token: Literal[False] | None = None  # the user's saved one, if there is any
        try:
            metadata = _ask(url, endpoint, retry, token)
        except Exception as error:
            if _status_of(error) != HTTPStatus.UNAUTHORIZED:
                raise
            # With an expired token, the hub refuses even public files.
            metadata = _ask(url, endpoint, retry, token := False)
        commit = metadata.commit_hash or revision
        _transfer(source, file, commit, folder, endpoint, token)
    except Exception as error:  # the HTTP client's own errors come through, and differ by version
        if status := _status_of(error) or _status_of(error.__cause__):
            raise DownloadError(f"{endpoint} answered {status} for {source}") from error
        raise NoAnswerError(f"{endpoint} did not deliver it ({brief(error, 100)})") from error
    is_hashed = re.fullmatch("[0-9a-f]{64}", metadata.etag or "")  # a large file's tag is its SHA-256
    if is_hashed and sha256_of(folder / file) != metadata.etag:
        raise DownloadError(f"{file} from {endpoint} arrived damaged")
    return commit


def _status_of(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _ask(
    url: str, endpoint: str, retry: bool, token: Literal[False] | None
) -> huggingface_hub.HfFileMetadata:
    """Fetch a file's metadata from the hub.

    A busy or silent hub gets the library's retries. With no route to it, this fails at once.
    """
    try:
        return huggingface_hub.get_hf_file_metadata(
            url, token=token, timeout=_ANSWER_SECONDS, endpoint=endpoint
        )
    except Exception as error:
        status = _status_of(error)
        is_offline = type(error).__name__ in ("ConnectError", "OfflineModeIsEnabled")
        if not retry or is_offline or (status and status not in _PASSING_STATUSES):
            raise
        log.warning("%s %s; trying again", endpoint, f"answered {status}" if status else "did not answer")
    return huggingface_hub.get_hf_file_metadata(
        url, token=token, timeout=_ANSWER_SECONDS, endpoint=endpoint, retry_on_errors=True
    )


def _transfer(
    source: str, file: str, commit: str, folder: Path, endpoint: str, token: Literal[False] | None
) -> None:
    """Download one file, retrying after a 5xx status.

    The library resumes a broken transfer, but gives up on such a status.
    """

    class Progress(tqdm):
        """Reports through the log, which also reaches the user from a worker."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> bool:
            log.info(
                "downloading %s/%s", source.partition("/")[2], file, extra={"progress": (self.n, self.total)}
            )
            return True

    for wait in (*_WAITS, None):
        try:
            huggingface_hub.hf_hub_download(
                source,
                file,
                revision=commit,
                local_dir=folder,
                endpoint=endpoint,
                token=token,
                tqdm_class=Progress,
            )
            return
        except Exception as error:
            status = _status_of(error)
            if wait is None or status not in _PASSING_STATUSES or status < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise
            time.sleep(wait)
