"""A request in PaddleX's protocol. Only an option that would make the answer wrong is refused."""

from __future__ import annotations

import base64
import io
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pagelift.config.settings import Score, UnclipRatio
from pagelift.inputs.kinds import kind_of
from pagelift.records.errors import InputError


class LayoutRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    file: str = Field(description="The file's content in base64.")
    fileType: Literal[0, 1] | None = Field(default=None, description="0 for a PDF, 1 for an image.")
    useDocOrientationClassify: bool | None = None
    useDocUnwarping: bool | None = None
    useSealRecognition: bool | None = None
    useTableRecognition: bool | None = None
    useFormulaRecognition: bool | None = None
    layoutThreshold: Score | dict[int, Score] | None = None
    textDetThresh: Score | None = None
    textDetBoxThresh: Score | None = None
    textDetUnclipRatio: UnclipRatio | None = None
    textRecScoreThresh: Score | None = None
    sealDetThresh: Score | None = None
    sealDetBoxThresh: Score | None = None
    sealDetUnclipRatio: UnclipRatio | None = None
    useLayoutDetection: bool | None = None
    formatBlockContent: bool | None = None
    mergeLayoutBlocks: bool | None = None
    markdownIgnoreLabels: list[str] | None = None
    prettifyMarkdown: bool | None = None
    outputFormats: list[str] | None = None
    returnMarkdownImages: bool = True
    visualize: bool | None = None
    logId: str | None = None

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.outputFormats:
            raise ValueError("pagelift can't honour outputFormats: the reply would lack the exported files")
        if self.useLayoutDetection is False:
            raise ValueError(
                "pagelift can't honour useLayoutDetection: false, which asks for the whole page as one block"
            )
        return self

    @property
    def wants_overlay(self) -> bool:
        """Whether to draw the overlay.

        PaddleX does so by default, and its documented example relies on it.
        """
        return self.visualize is not False

    def content(self) -> io.BytesIO:
        try:
            return io.BytesIO(base64.b64decode("".join(self.file.split()), validate=True))
        except ValueError:
            raise InputError(
                "file: must be the content in base64; no URL is fetched and no path is read"
            ) from None

    def check_type(self, path: Path) -> None:
        is_picture = kind_of(path).is_picture
        if self.fileType not in (None, int(is_picture)):
            raise InputError(
                f"fileType is {self.fileType}, but the file is {'an image' if is_picture else 'a PDF or another document'}"
            )
