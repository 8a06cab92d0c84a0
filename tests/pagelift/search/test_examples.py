"""The manual's Python examples of search and of retrieval frameworks print what they say."""

import re
import zlib

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import BaseEmbedding

from tests.helpers import ROOT, SAMPLES, run


def word_counts(text):
    """An embedding that needs no download."""
    slots = [zlib.crc32(word) % 4096 for word in re.findall(rb"\w{6,}", text.encode())]
    return (np.bincount(slots, minlength=4096) + 1e-6).tolist()


class ForLangChain(Embeddings):
    embed_query = staticmethod(word_counts)

    def embed_documents(self, texts):
        return list(map(word_counts, texts))


class ForLlamaIndex(BaseEmbedding):
    def _get_text_embedding(self, text):
        return word_counts(text)

    _get_query_embedding = _aget_query_embedding = _get_text_embedding


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    run("parse", SAMPLES / "report.pdf", "-o", folder / "out", "-f", "chunks")
    return folder


@pytest.mark.parametrize(
    ("page", "word", "embeddings"),
    [
        ("search.md", "document.search", None),
        ("recipes.md", "langchain", ForLangChain()),
        ("recipes.md", "llama_index", ForLlamaIndex()),
    ],
    ids=["search", "langchain", "llama_index"],
)
def test_example(page, word, embeddings, folder, monkeypatch, capsys):
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    (example,) = (one for one in examples if word in one)
    monkeypatch.chdir(folder)
    exec(example, {"embeddings": embeddings})
    shown = set(re.findall(r"(?m)^# (.*)", example))
    assert shown
    assert shown <= set(capsys.readouterr().out.splitlines())
