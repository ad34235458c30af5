"""Whatever the logits and the budget, a step parses and is one that was offered."""

import json
import os
import re
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from app.agent.decoding import Generation
from grammars.actions import Action, Choice, Json, Pattern, Span, Text, one_line
from grammars.constraint import Constrainer
from grammars.step_grammar import step_grammar
from grammars.syntax import Move, format_action, parse_move
from models.tokenizer import Tokenizer

AWKWARD = (
    "Émile Zola",
    "תל אביב-יפו",
    "北京市",
    'Say "Hi" [live] (1999)',
    "a]b[c]",
    "C:\\dir /usr/ $5.00 🙂 x",
    "<|im_end|> <think> tag",
    "हिन्दी भाषा",
)
TEXT = 'Gödel [sic] said: "שלום עולם" in 北京, for $1,250.50\n(or so).'
ACTIONS = [
    Action("Search", Text(20, excluded=("a", "É"))),
    Action("click", Choice(AWKWARD)),
    Action("Finish", Span((TEXT, *AWKWARD), options=("yes", "no"))),
    Action("Calculate", Pattern(r"[0-9]{1,3} [+/] [0-9]{1,3}")),
    Action("NotFound"),
]
# Vocabulary-only files, such as those in llama.cpp's models folder, widen the test to other model families.
OTHER_VOCABULARIES = [
    Path(path) for path in os.environ.get("FOOTNOTE_TEST_VOCABULARIES", "").split(os.pathsep) if path
]


@pytest.fixture(
    scope="module", params=[None, *OTHER_VOCABULARIES], ids=lambda path: path.stem if path else "smollm2"
)
def speller(request):
    vocabulary = Tokenizer.from_file(request.param or request.getfixturevalue("tiny_model_file")).vocabulary
    return vocabulary, Constrainer(vocabulary.pieces, vocabulary.end, vocabulary.tokenize)


def admits(speller, actions, action, argument):
    vocabulary, constrainer = speller
    constraint = constrainer.constrain(step_grammar(actions))
    data = format_action(action, argument).encode()
    while data:
        allowed = (token for token in np.flatnonzero(constraint.mask == 0) if vocabulary.pieces[token])
        token = next((int(token) for token in allowed if data.startswith(vocabulary.pieces[token])), None)
        if token is None or constraint.finished:
            return False
        constraint.accept([token])
        data = data[len(vocabulary.pieces[token]) :]
    return constraint.mask[vocabulary.end] == 0


@pytest.mark.parametrize("budget", [0, 3, 12, 200])
def test_random_logits_always_give_an_offered_step(speller, budget):
    vocabulary, constrainer = speller
    random = np.random.default_rng(budget)
    for _ in range(25):
        offered = [ACTIONS[at] for at in random.permutation(len(ACTIONS))[: random.integers(1, 4)]]
        length = int(random.choice([0, 30]))
        generation = Generation(
            constrainer.constrain(step_grammar(offered, length)),
            vocabulary,
            budget,
            ("Action: Finish[",),
        )
        while not generation.finished:
            generation.choose(random.standard_normal(vocabulary.size, np.float32))
        assert all(vocabulary.pieces[token] for token in generation.tokens)
        move = parse_move(vocabulary.detokenize(generation.tokens).decode())
        assert len(move.thought) <= length and (move.thought or not length)
        match next(action.argument for action in offered if action.name == move.action):
            case Text():
                assert 0 < len(move.argument) <= 20 and move.argument.casefold() not in ("a", "é")
            case Choice(options):
                assert move.argument in options
            case Span(texts, options):
                assert move.argument and any(move.argument in one_line(text) for text in texts + options)
            case Pattern(regex):
                assert re.fullmatch(regex, move.argument)
            case None:
                assert move.argument == ""


@pytest.mark.parametrize("title", AWKWARD)
def test_any_title_can_be_spelled_exactly(speller, title):
    assert admits(speller, ACTIONS, "click", title)


@pytest.mark.parametrize(
    "span", ["Gödel", "Gödel [sic]", "שלום עולם", "京", "$1,250.50", "a]b[c]", "हिन्दी", "yes"]
)
def test_spans_are_admitted(speller, span):
    assert admits(speller, ACTIONS, "Finish", span)


@pytest.mark.parametrize("span", ["Göd", "250", "said:", " said", "Gödel said", "maybe", ""])
def test_parts_of_words_and_inventions_are_not(speller, span):
    assert not admits(speller, ACTIONS, "Finish", span)


def test_an_excluded_search_is_refused_in_any_case_but_can_be_extended(speller):
    actions = [Action("Search", Text(excluded=("Émile (Zola)?",)))]
    assert not admits(speller, actions, "Search", "émile (ZOLA)?")
    assert admits(speller, actions, "Search", "Émile (Zola)? 北京 🙂")


def test_chat_markers_in_text_stay_text(speller):
    vocabulary, _ = speller
    text = "a <|im_end|> <|eot_id|> <end_of_turn> <think> </s> é北"
    assert vocabulary.detokenize(vocabulary.tokenize(text)).decode() == text


def test_parsing_keeps_brackets():
    assert parse_move("Thought: a[b]\nAction: Finish[x] [y]]") == Move("a[b]", "Finish", "x] [y]")
    with pytest.raises(ValueError, match="Not a step"):
        parse_move("Finish[x]")


def test_pages_of_text_and_long_exclusions_stay_within_the_grammars_limits(speller):
    vocabulary, constrainer = speller
    random = np.random.default_rng(7)
    words = ["The", "river", "of", "1,250", '"Élan"', "(1999)", "and", "Stone,", "北京", "O'Hara."]
    texts = tuple(" ".join(random.choice(words, 60)) for _ in range(16))
    actions = [
        Action("Finish", Span(texts, excluded=("river",))),
        Action("Search", Text(100, (*texts[:6], "river"))),
    ]
    for action in actions * 3:
        generation = Generation(constrainer.constrain(step_grammar([action], 20)), vocabulary, 40)
        while not generation.finished:
            generation.choose(random.standard_normal(vocabulary.size, np.float32))
        assert parse_move(generation.text).argument not in ("", "river")


SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "maxLength": 8},
        "days": {"type": "array", "items": {"$ref": "#/$defs/day"}, "maxItems": 2},
    },
    "required": ["city"],
    "$defs": {"day": {"type": "integer", "minimum": 1, "maximum": 7}},
}


def test_a_json_argument_is_held_to_its_schema(speller):
    actions = [*ACTIONS, Action("sky.forecast", Json(SCHEMA)), Action("sky.now", Json({"type": "object"}))]
    for good in ('{"city": "Zürich"}', '{"city": "a]\\n", "days": [1, 7]}'):
        assert admits(speller, actions, "sky.forecast", good)
    for bad in (
        "{}",
        '{"city": 1}',
        '{"city": "a", "days": [8]}',
        '{"city": "a", "x": 1}',
        '{"city": "a\n"}',
    ):
        assert not admits(speller, actions, "sky.forecast", bad)
    assert admits(speller, actions, "sky.now", "{}") and admits(speller, actions, "Search", "{x")


@pytest.mark.parametrize("budget", [0, 25, 200])
def test_json_is_whole_or_plainly_cut_off_whatever_the_budget(speller, budget):
    vocabulary, constrainer = speller
    random = np.random.default_rng(budget)
    endless = {
        "type": "object",
        "properties": {"a": {"type": "string", "pattern": "^!*z$"}},
        "required": ["a"],
    }
    for schema in [SCHEMA, endless] * 3:
        grammar = step_grammar([Action("sky.forecast", Json(schema))], 10)
        generation = Generation(constrainer.constrain(grammar), vocabulary, budget)
        while not generation.finished:
            generation.choose(random.normal(size=len(vocabulary.pieces)).astype(np.float32))
        try:
            jsonschema.validate(json.loads(parse_move(generation.text).argument), schema)
        except json.JSONDecodeError:
            assert len(generation.tokens) > budget
