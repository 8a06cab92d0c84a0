"""Errors meant for users. Each carries the exit status that the command line gives it."""

import re

# ONNX Runtime puts its status code, a source line and a C++ signature before what it has to say.
_NATIVE_PREAMBLE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : "
    r"|\S+\.(?:cc|cpp|h):\d+ [^()]*::[^()]*\((?:[^()]|\([^()]*\))*\)(?: const)?(?: \[with .*?\])? "
)


class PageliftError(Exception):
    """Something failed, and the message says what and why."""

    exit_status = 1


class InputError(PageliftError):
    """A file, or one page of it, could not be parsed."""


class InputChangedError(InputError):
    """A file was changed or removed while its pages were being parsed."""


class InvalidEditError(InputError):
    """A user's edit to a page's JSON can't be used."""


class LimitError(InputError):
    """An input is past one of the `limits` settings."""


class PageTimeoutError(InputError):
    """A page took longer than it was allowed."""


class WorkerDiedError(InputError):
    """The process that held a page crashed or was killed."""


class ClientLeftError(PageliftError):
    """The client closed its connection before its answer was ready."""


class OutputError(PageliftError):
    """Results can't be written."""


class BlockedFileError(OutputError):
    """One file or folder can't be written, though others may be."""


class ConfigError(PageliftError):
    """A flag or a setting is wrong."""

    exit_status = 2


class UnavailableError(PageliftError):
    """A model, a backend or a device is unavailable."""

    exit_status = 3

    def __init__(self, message: str, advice: str = "") -> None:
        """Keep the message without `advice` as `cause`, so that the advice can be given once for many pages."""
        super().__init__(f"{message}. {advice}" if advice else message)
        self.cause = message


class ModelMissingError(UnavailableError):
    """A model is neither on this machine nor to be downloaded."""


class HubUnreachableError(ModelMissingError):
    """The hub does not answer at all, so asking it for another model is of no use."""


def brief(error: BaseException, limit: int = 300) -> str:
    """Shorten a library's error, which may run to pages of C++ frames, to one line."""
    text = str(error).rpartition("Error Message Summary:")[2]
    text = " ".join(line.strip() for line in text.splitlines() if line.strip("- \t"))
    text = _NATIVE_PREAMBLE.sub("", text)
    return (text[:limit] + "…" if len(text) > limit else text) or type(error).__name__
