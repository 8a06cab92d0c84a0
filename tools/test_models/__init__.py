"""PaddleX-format model folders for tests, built from weights that ship inside wheels.

These are third parties' copies of Paddle's weights, and the inference.yml files are made from the
descriptions that PaddleX ships. Folder names are PaddleX's, because it picks a predictor by name. One is a stand-in:
PicoDet_layout_1x holds the 10-class CDLA model, not the official one.
"""
