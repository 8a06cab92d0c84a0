"""The choice of the quick tests."""

import pytest

from tests.helpers import pages_of, parse_here, write_pdf
from tests.quick import is_quick


@pytest.fixture
def never_parsed():
    return lambda: parse_here("a.pdf")


def test_a_test_that_only_writes_a_file_is_quick(request, tmp_path):
    write_pdf(tmp_path / "a.pdf", "Ferry")
    assert request.node.get_closest_marker("quick")


def test_a_process_that_a_helper_starts_makes_a_test_slow(request):
    assert callable(pages_of) and not is_quick(request.node)


def test_a_model_that_a_fixture_loads_makes_a_test_slow(request, never_parsed):
    assert not request.node.get_closest_marker("quick")
