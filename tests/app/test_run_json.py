import json
from dataclasses import replace

import pytest

from app.agent.run_json import FORMAT_VERSION, run_from_json, run_to_json
from app.agent.runs import Request, Turn
from app.errors import FootnoteError
from tests.app.sample_runs import STEPS, answered


def through_text(run):
    return json.loads(json.dumps(run_to_json(run)))


def test_every_field_survives():
    request = Request(
        "北京?", "claim", "act", "m", ("a",), 3, (Turn("q", "a"),), True, STEPS, {"withheld": ["x"]}
    )
    run = answered(request=request, parent="abc")
    run = replace(run, result=replace(run.result, unsupported=("1815",), notes=("Careful.",), score=0.5))
    assert run_from_json(through_text(run)) == run


def test_the_fields_that_scripts_rely_on_are_at_the_top():
    data = through_text(answered())
    assert (data["outcome"], data["answer"], data["format_version"]) == ("answered", "London", 1)
    assert data["explanation"] and data["id"]
    assert {"title", "quote"} <= set(data["citations"][0])
    assert {"thought", "action", "argument", "observation"} <= set(data["steps"][0])
    assert {"seconds", "prompt_tokens", "generated_tokens"} <= set(data["usage"])


def test_a_newer_or_damaged_run_is_refused():
    with pytest.raises(FootnoteError, match="newer"):
        run_from_json(through_text(answered()) | {"format_version": FORMAT_VERSION + 1})
    with pytest.raises(FootnoteError, match="damaged"):
        run_from_json({"format_version": 1})
