import numpy as np
import pytest

from pagelift.geometry.imaging import paper_colour, rotate_back


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 2, 3), (7, 9, 3), (8, 9, 3), (8, 9)])
def test_the_paper_colour_is_the_median_of_each_channel(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert paper_colour(image) == np.median(np.atleast_3d(image), axis=(0, 1)).astype(int).tolist()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(("shape", "kind"), [((4, 6), np.uint8), ((4, 6, 3), np.uint8), ((4, 6, 2), float)])
def test_rotating_back_turns_anticlockwise(shape, kind, rotation):
    image = np.arange(np.prod(shape), dtype=kind).reshape(shape)[::-1, 1:]
    assert np.array_equal(rotate_back(image, rotation), np.rot90(image, rotation // 90))
