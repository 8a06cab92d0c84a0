"""Run another parser over files, writing Markdown. This runs in the peers' own environment.

python benchmarks/peers.py paddlex|pymupdf4llm|pdf-inspector MODELS_DIR OUT_DIR FILE...
"""

import os
import sys
from pathlib import Path
from typing import Any


def _paddlex_config(models: Path) -> dict[str, Any]:
    """PP-StructureV3 on ONNX Runtime with the test models, and the stock file's thresholds and batch sizes.

    Tables use the `table_recognition` sub-pipeline, since v2's cell detectors are not among the test models.
    """

    def model(module: str, name: str, **settings: object) -> dict[str, Any]:
        return {
            "module_name": module,
            "model_name": name,
            "model_dir": str(models / name),
            "engine": "onnxruntime",
            **settings,
        }

    limits = {"limit_side_len": 736, "limit_type": "min", "max_side_limit": 4000}
    ocr = {
        "pipeline_name": "OCR",
        "text_type": "general",
        "use_doc_preprocessor": False,
        "use_textline_orientation": False,
        "SubModules": {
            "TextDetection": model(
                "text_detection", "PP-OCRv6_small_det", thresh=0.3, box_thresh=0.6, unclip_ratio=1.5, **limits
            ),
            "TextRecognition": model("text_recognition", "PP-OCRv6_small_rec", batch_size=8, score_thresh=0),
        },
    }
    tables = {
        "pipeline_name": "table_recognition",
        **dict.fromkeys(("use_ocr_model", "use_layout_detection", "use_doc_preprocessor"), False),
        "SubModules": {"TableStructureRecognition": model("table_structure_recognition", "SLANet_plus")},
        "SubPipelines": {"GeneralOCR": ocr},
    }
    off = ["doc_preprocessor", "doc_orientation_classify", "doc_unwarping", "region_detection"]
    off += ["seal_recognition", "formula_recognition", "chart_recognition"]
    layout = model("layout_detection", "PicoDet_layout_1x", batch_size=1, threshold=0.5, layout_nms=True)
    return {
        "pipeline_name": "PP-StructureV3",
        "batch_size": 8,
        "use_table_recognition": True,
        **{f"use_{name}": False for name in off},
        "SubModules": {"LayoutDetection": layout},
        "SubPipelines": {"GeneralOCR": ocr, "TableRecognition": tables},
    }


def main(peer: str, models: str, out: str, *files: str) -> None:
    if peer == "paddlex":
        os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"
        from paddlex import create_pipeline

        pipeline = create_pipeline(config=_paddlex_config(Path(models)), device="cpu")
        for number, result in enumerate(
            pipeline.predict(list(files), use_ocr_results_with_table_cells=False)
        ):
            result.save_to_json(f"{out}/{number}.json")
            result.save_to_markdown(f"{out}/{number}.md")
        return
    for file in files:
        if peer == "pymupdf4llm":
            import pymupdf4llm

            markdown = pymupdf4llm.to_markdown(file, use_ocr=False)
        else:
            import pdf_inspector

            markdown = pdf_inspector.process_pdf(file).markdown or ""
        Path(out, f"{Path(file).stem}.md").write_text(markdown, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
