"""The routes, and the status that each kind of failure gets."""

import logging
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Form, Query, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from pagelift import __version__
from pagelift.config.settings import SMALLEST_CHUNK
from pagelift.config.values import PageSelection
from pagelift.records.errors import (
    ClientLeftError,
    ConfigError,
    InputError,
    LimitError,
    PageliftError,
    PageTimeoutError,
    WorkerDiedError,
)
from pagelift.records.page import Page, StageRun
from pagelift.runtime import schedule
from pagelift.serve import paddlex_reply, paddlex_request
from pagelift.serve.gate import Gate, departure_of
from pagelift.serve.paddlex_options import apply_options
from pagelift.serve.service import Service
from pagelift.writers.formats import FORMATS

log = logging.getLogger(__name__)

_LONGEST_LOG_LINE = 1000  # characters; the names of options come from the client
_FILES = {name: entry.document_file for name, entry in FORMATS.items() if entry.document_file}
_PADDLEX_ROUTE = "/layout-parsing"
_STATUS = {
    LimitError: 413,
    PageTimeoutError: 504,
    WorkerDiedError: 500,
    InputError: 422,
    ConfigError: 422,
    ClientLeftError: 499,
}


class ParseResponse(BaseModel):
    pages: list[Page]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = __version__
    workers: int
    stages: dict[str, StageRun]
    # PaddleX's clients look for these.
    errorCode: Literal[0] = 0
    errorMsg: Literal["Healthy"] = "Healthy"


def create_app(service: Service, token: str | None) -> FastAPI:
    app = FastAPI(title="pagelift", version=__version__, redoc_url=None)
    app.add_middleware(Gate, limits=service.limits, workers=service.pool.size, token=token, refusal=_refusal)
    for kind in (PageliftError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _on_error)

    @app.get("/health")
    async def health() -> Health:
        """Return the version, the number of workers, and each stage's model and backend."""
        return Health(workers=service.pool.size, stages=service.stages)

    media_types: dict[str, Any] = {file.media_type: {} for file in _FILES.values()}

    @app.post(
        "/parse",
        response_model=ParseResponse,
        responses={200: {"content": media_types}},
        dependencies=[Depends(_check_form)],
    )
    def parse(
        http: Request,
        file: UploadFile,
        format: Annotated[str, Query(json_schema_extra={"enum": ["json", *_FILES]})] = "json",
        pages: Annotated[str | None, Query(description="Such as 1-3,7,10-")] = None,
        chunk_size: Annotated[int | None, Query(ge=SMALLEST_CHUNK, description="In characters")] = None,
        password: Annotated[str | None, Form()] = None,
    ) -> Response:
        """Parse a document into pages, or into one file of the whole document."""
        if format != "json" and format not in _FILES:
            raise ConfigError(f"format: give one of json, {', '.join(_FILES)}")
        request = schedule.RunOptions(
            PageSelection(pages) if pages else None, password, stop=departure_of(http)
        )
        with service.saved(file.file) as path:
            name = PureWindowsPath(file.filename or "").name or "upload"
            document = service.convert(path, name, request, figures=format == "docx")
            if format == "json":
                return Response(
                    ParseResponse(pages=document.pages).model_dump_json(), media_type="application/json"
                )
            content = b"".join(document.written_as(format, pool=service.pool, chunk_size=chunk_size))
        return Response(content, media_type=_FILES[format].media_type)

    @app.post(_PADDLEX_ROUTE)
    def layout_parsing(http: Request, asked: paddlex_request.LayoutRequest) -> dict[str, Any]:
        """PaddleX's protocol for layout_parsing and PP-StructureV3, with the file in base64."""
        applied = apply_options(asked, service)
        if applied.not_applied:
            reasons = "; ".join(f"{option} ({reason})" for option, reason in applied.not_applied.items())
            log.warning("%s: options not applied: %s", _PADDLEX_ROUTE, reasons[:_LONGEST_LOG_LINE])
        with service.saved(asked.content()) as path:
            asked.check_type(path)
            done = service.parse(
                path,
                "file",
                schedule.RunOptions(settings=applied.settings, stop=departure_of(http)),
                figures=asked.returnMarkdownImages,
                picture=asked.wants_overlay,
            )
        return paddlex_reply.success(done, asked, applied)

    return app


def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = (f"{'.'.join(map(str, e['loc'][1:] or e['loc']))}: {e['msg']}" for e in error.errors())
        error = HTTPException(422, "; ".join(problems))
    elif not isinstance(error, HTTPException):
        status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
        error = HTTPException(status, str(error))
    return _refusal(request.url.path, error)


def _refusal(path: str, error: HTTPException) -> Response:
    body = (
        paddlex_reply.failure(error.status_code, error.detail)
        if path == _PADDLEX_ROUTE
        else {"detail": error.detail}
    )
    return JSONResponse(body, error.status_code, error.headers)


async def _check_form(request: Request) -> None:
    """Refuse a form with no upload, or with options that would be ignored there."""
    form = await request.form()
    if isinstance(form.get("file", ""), str):
        raise ConfigError("file: upload the document as a form field, as in curl -F file=@a.pdf")
    for name in ("format", "pages", "chunk_size"):
        if name in form:
            raise ConfigError(f"{name}: give it in the URL, as in /parse?{name}=VALUE, not in the form")
