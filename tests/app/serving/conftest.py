import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from app import libraries, researcher
from app.agent.events import Finished, Proposed
from app.agent.runs import Citation, Result
from app.errors import FootnoteError
from app.model_setup import language_models
from grammars.syntax import Move
from models.store import InstalledModel

_QUOTE = Citation(
    "Keeper",
    "Ilse keeps it. ![x](http://example.invalid/x) <img src=x>",
    "island",
    url="file:///ilse/Keeper.txt",
)
_PUBLISHED = Citation("Tide", "The sea rises.", "island", url="https://example.invalid/Tide")
_RESULTS = {
    "doubt": Result("not_found", unconfirmed=("Ilse is 40.",), closest=(_QUOTE,)),
    "": Result("answered", "Ilse", "Ilse keeps it. [1]", (_QUOTE, _PUBLISHED), checked=True),
}


@pytest.fixture
def model(monkeypatch, tmp_path):
    """Stands in for the researcher. A "slow" request computes until `go` is set or it is stopped."""
    seen = SimpleNamespace(
        requests=[], go=threading.Event(), began=threading.Event(), stopped=threading.Event()
    )

    class Scripted(researcher.Researcher):
        def run(self, request):
            run = researcher.Run(request)
            seen.requests.append(request)
            seen.began.set()
            yield Proposed(Move("", "Search", "keeper"))
            yield Proposed(Move("An unchecked draft.", "Finish", "unchecked"))
            while "slow" in request.text and not seen.go.is_set():
                if self._cancelled():
                    seen.stopped.set()
                    yield Finished(run)
                    return
                time.sleep(0.01)
            if "fail" in request.text:
                raise FootnoteError("The model is damaged.")
            yield Finished(replace(run, result=_RESULTS["doubt" * ("doubt" in request.text)]))

    monkeypatch.setattr(researcher, "Researcher", Scripted)
    monkeypatch.setattr(language_models, "default_model", lambda: "tiny")
    monkeypatch.setattr(language_models, "resolve_model", lambda name, *_: InstalledModel(name, tmp_path))
    return seen


@pytest.fixture
def two_libraries(tmp_path):
    texts = {
        "island": "Ilse Marrow keeps the lighthouse.\n\n"
        + "The tide comes in, and the tide goes out.\n\n" * 700,
        "diary": "The key of the lighthouse is under the mat.",
    }
    for name, text in texts.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name} notes.txt").write_text(text)
        for title in ("Keeper", "Tide") if name == "island" else ():
            (tmp_path / name / f"{title}.txt").write_text(f"{title} of Varn.")
        libraries.add_library(tmp_path / name)
