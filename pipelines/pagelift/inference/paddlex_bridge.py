"""PaddleX's predictors over our runners. They are not a public API, so only this module touches them."""

from __future__ import annotations

import copy
import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from pagelift.geometry.arrays import Array
from pagelift.inference.engine import Model
from pagelift.records.errors import UnavailableError, brief
from pagelift.system.extras import install_command

os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"  # or it probes four hosts
_CACHE_VARIABLE = "PADDLE_PDX_CACHE_HOME"
_OTHER_OPENCV_BUILDS = ("opencv-contrib-python-headless", "opencv-python", "opencv-python-headless")


class _AnyOpenCv(metadata.DistributionFinder):
    """A distribution finder that reports another OpenCV build as opencv-contrib-python.

    PaddleX looks for that one by name, though any build works.
    """

    def find_spec(self, *_: Any) -> None:
        return None

    def find_distributions(
        self, context: metadata.DistributionFinder.Context | None = None
    ) -> Iterator[metadata.Distribution]:
        if context and context.name == "opencv-contrib-python":
            for name in _OTHER_OPENCV_BUILDS:
                yield from metadata.distributions(name=name)


@cache
def _import_paddlex() -> None:
    sys.meta_path.append(_AnyOpenCv())
    # The import makes folders that we don't need in PaddleX's cache, which is usually in the home folder.
    own = os.environ.get(_CACHE_VARIABLE, "")
    with tempfile.TemporaryDirectory(prefix="pagelift-") as folder:
        os.environ[_CACHE_VARIABLE] = folder
        try:
            import paddlex  # noqa: F401
        finally:
            os.environ[_CACHE_VARIABLE] = own  # the model store looks there


def predict(model: Model, image: Array, **options: Any) -> Any:
    """PaddleX's result for one RGB image."""
    return next(iter(predictor(model)([image[:, :, ::-1].copy()], **options)))


def predictor(model: Model) -> Any:
    if model.predictor is None:
        folder = model.folder
        try:
            _import_paddlex()
            from paddlex.inference.models.bindings import get_predictor_cls

            logging.getLogger("paddlex").setLevel(logging.ERROR)
            # The engine's name only selects the class: every runner-based engine has the same one.
            model.predictor = get_predictor_cls(folder.name, "paddle_static")(
                model_name=folder.name,
                model_dir=folder.path,
                model_config=copy.deepcopy(folder.config),
                runner=model.engine,
            )
        except Exception as error:
            reads_formulas = re.search("Formula|LaTeX|UniMERNet", folder.name)
            lacks_extra = reads_formulas and not all(map(find_spec, ("tokenizers", "ftfy")))
            advice = f"Run: {install_command('formula')}" if lacks_extra else ""
            raise UnavailableError(
                f"PaddleX can't use {folder.path} as {folder.name}: {brief(error)}", advice
            ) from error
    return model.predictor


def straighten(image: Array, polygon: Array) -> Array:
    """Crop a curved line of text and straighten it."""
    _import_paddlex()
    from paddlex.inference.pipelines.components.common.crop_image_regions import CropByPolys

    crop: Array = CropByPolys("poly").get_poly_rect_crop(image, polygon)
    return crop


def polygons(probability: Array, threshold: float, box_threshold: float, unclip: float) -> list[Array]:
    """The outlines of curved lines in a detector's map."""
    _import_paddlex()
    from paddlex.inference.models.text_detection.processors import DBPostProcess

    shape = (*probability.shape, 1.0, 1.0)
    found, _ = DBPostProcess(box_type="poly").process(
        probability[None], shape, threshold, box_threshold, unclip
    )
    return list(found)
