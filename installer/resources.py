"""What the bundle holds besides code: the English search models and the icons."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.terminal import progress_display
from app.model_setup.small_models import fetch_search_models, search_models
from installer.options import BUILD, ROOT, BuildError, empty_folder
from knowledge_base.neural.search_models import ENGLISH_EMBEDDER, RERANKER

ICON = ROOT / "app" / "desktop" / "icon.svg"
# Keeps downloads from one build to the next, away from the builder's own data.
DOWNLOADS = BUILD / "downloads"


@contextmanager
def data_folder(folder: Path) -> Iterator[None]:
    """Point Footnote's own functions at another data folder."""
    before = os.environ.get("FOOTNOTE_HOME", "")
    os.environ["FOOTNOTE_HOME"] = str(folder)
    try:
        yield
    finally:
        os.environ["FOOTNOTE_HOME"] = before


def gather_resources(folder: Path) -> None:
    empty_folder(folder)
    for model in (ENGLISH_EMBEDDER, RERANKER):
        shutil.copytree(fetch_search_model(model, "en"), folder / "search-models" / model)
    draw_icons(folder)


def fetch_search_model(name: str, language: str) -> Path:
    with data_folder(DOWNLOADS), progress_display() as report:
        fetch_search_models(lambda question: True, report, language)
        if (folder := search_models().find(name)) is None:
            raise BuildError(
                f"The search model {name} cannot be downloaded. Check the network and try again."
            )
    return folder


def draw_icons(folder: Path) -> None:
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    drawing = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    drawing.fill(0)
    with QPainter(drawing) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    drawing.save(str(folder / "footnote.png"))
    with Image.open(folder / "footnote.png") as opened:
        image = opened.copy()
    image.save(folder / "footnote.ico")
    image.save(folder / "footnote.icns")
    image.resize((256, 256), Image.Resampling.LANCZOS).save(folder / "footnote.png")
