"""Talk to an OpenAI-compatible server. What it says in an error is never passed on, since that may quote the key."""

from __future__ import annotations

import base64
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import cycle
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from pagelift import __version__
from pagelift.config.dialects import DIALECTS, Task, dialect_of
from pagelift.config.settings import Vlm
from pagelift.records.errors import UnavailableError
from pagelift.system.extras import install_command
from pagelift.system.scratch import shared_scratch

_LISTING_TIME = 10  # seconds
_SLOT_PAUSE = 0.01  # seconds
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_MOST_NAMED = 5  # models, in a message


class Question(NamedTuple):
    task: Task
    png: bytes
    most_tokens: int


class Reply(NamedTuple):
    text: str
    is_whole: bool  # the model stopped by itself


class Missed(NamedTuple):
    cause: str


class Server:
    def __init__(self, settings: Vlm) -> None:
        """Connect to the server and choose its model.

        Raises UnavailableError if it does not answer, or if it is not clear which model is meant.
        """
        try:
            import openai
        except ImportError as error:
            raise UnavailableError(f"--vlm needs its extra; run: {install_command('vlm')}") from error
        self._settings, self._errors = (
            settings,
            (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError),
        )
        # A page goes to the address that was given: not where a redirect leads, nor by a proxy to this machine.
        is_remote = urlsplit(settings.url or "").hostname not in _THIS_MACHINE
        key = os.getenv("PAGELIFT_VLM_API_KEY", "").strip() or "none"
        hooks: dict[str, list[Any]] = {"request": [partial(_replace_headers, key)]}
        self._client: Any = openai.OpenAI(
            base_url=settings.url,
            api_key=key,
            timeout=settings.timeout,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=is_remote, event_hooks=hooks
            ),
        )
        self.model = self._chosen_model()
        self.dialect_name = dialect_of(settings.dialect, self.model)
        self.dialect = DIALECTS[self.dialect_name]

    def _chosen_model(self) -> str:
        place = f"the VLM's server at {self._settings.url}"
        try:
            names = [str(model.id) for model in self._client.models.list(timeout=_LISTING_TIME).data]
        except self._errors as error:
            raise UnavailableError(f"{place} {_cause(error)}") from None
        if self._settings.model != "auto":
            return self._settings.model
        if len(names) != 1:
            listed = ", ".join(names[:_MOST_NAMED]) or "no model"
            raise UnavailableError(f"{place} lists {listed}; choose with --set stages.vlm.model=NAME")
        return names[0]

    def ask_all(self, questions: Sequence[Question]) -> list[Reply | Missed]:
        with ThreadPoolExecutor(self._settings.requests) as threads:
            return list(threads.map(self._ask, questions))

    def _ask(self, question: Question) -> Reply | Missed:
        picture = {"url": f"data:image/png;base64,{base64.b64encode(question.png).decode()}"}
        content = [
            {"type": "image_url", "image_url": picture},
            {"type": "text", "text": self.dialect.prompts[question.task]},
        ]
        system = (
            [{"role": "system", "content": self.dialect.system_prompt}] if self.dialect.system_prompt else []
        )
        try:
            with _one_of(self._settings.requests):
                choice = self._client.chat.completions.create(
                    model=self.model,
                    messages=[*system, {"role": "user", "content": content}],
                    temperature=0,
                    max_tokens=question.most_tokens,
                    extra_body=dict(self.dialect.options),
                ).choices[0]
            return Reply(str(choice.message.content or ""), choice.finish_reason == "stop")
        except self._errors as error:
            return Missed(f"the VLM's server {_cause(error)}")


@cache
def server_for(settings: Vlm) -> Server:
    return Server(settings)


def _replace_headers(key: str, request: Any) -> None:
    """Send only our own headers. The client adds those of the user's OpenAI account, from OPENAI_* variables."""
    own = {
        "Accept": "application/json",
        "Authorization": f"Bearer {key}",
        "Content-Type": "application/json",
        "User-Agent": f"pagelift/{__version__}",
    }
    # A new request works out Host and Content-Length. Its class depends on the client's version.
    request.headers = type(request)(request.method, request.url, headers=own, content=request.read()).headers


def _cause(error: Exception) -> str:
    import openai

    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        return "refuses the key; set PAGELIFT_VLM_API_KEY"
    if isinstance(error, openai.APIStatusError):
        return f"answers with status {error.status_code}"
    if isinstance(error, openai.APITimeoutError):
        return "does not answer in time"
    return (
        "can't be reached"
        if isinstance(error, openai.APIConnectionError)
        else "does not answer as OpenAI's API does"
    )


@contextmanager
def _one_of(slots: int) -> Iterator[None]:
    """Hold one of the request slots that all workers on this machine share."""
    if not (folder := shared_scratch()):
        yield
        return
    for lock in cycle([FileLock(folder / f"request-{slot}") for slot in range(slots)]):
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
        time.sleep(_SLOT_PAUSE)
    try:
        yield
    finally:
        lock.release()
