"""Train the headings network and the levels network."""

from __future__ import annotations

from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from random import Random

from pagelift.document.outline.types import TYPES
from training.network import Recipe, save, train
from training.outline.documents import outlined_documents, parsed
from training.outline.examples import Document, heading_examples, level_examples, vocabulary_of
from training.real.validation import held_out

RECIPES = {
    "headings": Recipe(
        2, 10, 48, 64, groups=4, class_weights=(1.0,) * len(TYPES), batch=600, passes=3, uses_muon=True
    ),
    "levels": Recipe(1, 8, 48, 64, groups=1, class_weights=(1.0,) * 3, batch=400, passes=3, uses_muon=True),
}
_EXAMPLES = {"headings": heading_examples, "levels": level_examples}


def documents_of(work: Path, real: Path, pool: Executor) -> tuple[list[Document], list[Document]]:
    """Return the documents to train on, and those of the makers that are held out."""
    outlined, excluded = outlined_documents(), held_out()
    pages = pool.map(partial(parsed, work), [document.source.file_in(real) for document in outlined])
    documents = [(one, own) for one, own in zip(outlined, pages, strict=True) if own]
    training, validation = (
        [
            one
            for one in documents
            if ((one[0].source.repository, one[0].source.path) in excluded) == is_held_out
        ]
        for is_held_out in (False, True)
    )
    return training, validation


def trained(name: str, work: Path, training: list[Document], validation: list[Document]) -> Path:
    recipe, make, random = RECIPES[name], _EXAMPLES[name], Random(0)
    epochs = ([one for document in training for one in make(document, random)] for _ in range(recipe.epochs))
    checks = [one for document in validation for one in make(document, None)]
    save(train(epochs, checks, recipe, vocabulary_of(training)), file := work / f"{name}.npz")
    return file
