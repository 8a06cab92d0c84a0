"""Small pages, and what a scanner makes of them."""

import numpy as np
import pymupdf
from PIL import Image

from tests.helpers import parse_here


def page_with(html="", height=220, css="* {font-size: 11pt}"):
    page = pymupdf.open().new_page(width=420, height=height)
    page.insert_htmlbox((30, 25, 390, height - 10), html, css=css)
    return page


def pixels_of(page, dpi=150):
    pixmap = page.get_pixmap(dpi=dpi)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w, 3)


def saved(pixels, folder, skew=0.7, quality=75):
    """Save the pixels as a noisy, skewed JPEG on off-white paper."""
    image = Image.fromarray(pixels.astype(np.uint8)).rotate(skew, Image.Resampling.BICUBIC, fillcolor="white")
    noise = np.random.default_rng(0).normal(0, 3, (image.height, image.width, 1))
    shades = (np.asarray(image) * 0.92 + 10 + noise).clip(0, 255)
    Image.fromarray(shades.astype(np.uint8)).save(folder / "scan.jpg", quality=quality)
    return folder / "scan.jpg"


def scanned(page, folder, dpi=150, **options):
    return parse_here(saved(pixels_of(page, dpi), folder, **options))
