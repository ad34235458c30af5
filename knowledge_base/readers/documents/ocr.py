"""Reads the text in a picture, with the models that RapidOCR's package holds."""

from functools import cache
from pathlib import Path
from typing import Any

from knowledge_base.readers.documents.limits import Unreadable

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}


def lines(picture: Any) -> list[str]:
    return list(_engine()(picture.convert("RGB")).txts or ())


@cache
def _engine() -> Any:
    import rapidocr

    folder = Path(rapidocr.__file__).parent / "models"
    # RapidOCR downloads any model whose path it is not given.
    paths = {f"{stage}.model_path": folder / name for stage, name in _MODELS.items()}
    if not all(path.is_file() for path in paths.values()):
        raise Unreadable("the models for reading scans are missing, so Footnote must be installed again")
    return rapidocr.RapidOCR(
        params={
            **{key: str(path) for key, path in paths.items()},
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
