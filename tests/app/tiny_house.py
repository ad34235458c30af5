"""Small games in ALFWorld's file format, with rules and a room of our own."""

import importlib.util
import json
import sys

import pytest

needs_engine = pytest.mark.skipif(
    sys.platform == "win32" or not importlib.util.find_spec("textworld"), reason="needs the extra `alfworld`"
)

_NEAR = "(at ?l) (stands ?r ?l)"
_REACHABLE = f"{_NEAR} (not (shut ?r))"
_ALL = "?l - location ?r - receptacle ?o - object"
_SIGHT = "[{o.indefinite + ' ' + o.name | inside(o:object, r:receptacle)}]"

# Name to parameters, precondition, effect, command and reply.
_ACTIONS = {
    "walk": (
        "?from - location ?l - location ?r - receptacle",
        "(at ?from) (stands ?r ?l)",
        "(not (at ?from)) (at ?l)",
        "go to {r}",
        "You arrive at {l.name}. #view#",
    ),
    "peer": ("?l - location ?r - receptacle", _NEAR, "(noticed ?r)", "examine {r}", "#view#"),
    "unshut": (
        "?l - location ?r - receptacle",
        f"{_NEAR} (shut ?r)",
        "(not (shut ?r))",
        "open {r}",
        f"You open the {{r.name}}. The {{r.name}} is open. In it, you see {_SIGHT}.",
    ),
    "lift": (
        _ALL,
        f"{_REACHABLE} (inside ?o ?r) (not (lamp ?o)) (not (busy))",
        "(not (inside ?o ?r)) (held ?o) (busy)",
        "take {o} from {r}",
        "You pick up the {o.name} from the {r.name}.",
    ),
    "drop": (
        _ALL,
        f"{_REACHABLE} (held ?o)",
        "(inside ?o ?r) (not (held ?o)) (not (busy))",
        "put {o} in/on {r}",
        "You put the {o.name} in/on the {r.name}.",
    ),
    "light": (_ALL, f"{_NEAR} (inside ?o ?r) (lamp ?o)", "(lit ?l)", "use {o}", "You turn on the {o.name}."),
    **{
        verb: (
            _ALL,
            f"{_NEAR} (held ?o) (can{verb} ?r)",
            f"(did{verb} ?o)",
            f"{verb} {{o}} with {{r}}",
            f"You {verb} the {{o.name}} using the {{r.name}}.",
        )
        for verb in ("clean", "heat", "cool")
    },
}

_PREDICATES = """(at ?l - location) (lit ?l - location) (stands ?r - receptacle ?l - location) (busy)
    (shut ?r - receptacle) (noticed ?r - receptacle) (inside ?o - object ?r - receptacle) (held ?o - object)
    (lamp ?o - object) (mug ?o - object) (canclean ?r - receptacle) (canheat ?r - receptacle)
    (cancool ?r - receptacle) (didclean ?o - object) (didheat ?o - object) (didcool ?o - object)"""

# The sink basin shares the counter's spot. Numbers run against the ids: cabinet_bar_b is cabinet 1.
_SPOTS = {
    "countertop_bar_a": "a",
    "sink_bar_a_bar_basin": "a",
    "cabinet_bar_a": "b",
    "cabinet_bar_b": "c",
    "microwave_bar_a": "d",
    "fridge_bar_a": "e",
    "shelf_bar_a": "f",
    "desk_bar_a": "g",
}
_THINGS = {
    "apple_bar_a": "countertop_bar_a",
    "fork_bar_a": "sink_bar_a_bar_basin",
    "mug_bar_a": "cabinet_bar_a",
    "mug_bar_b": "cabinet_bar_a",
    "desklamp_bar_a": "desk_bar_a",
}

_SHELVED = "(exists (?o - object) (and (mug ?o) (inside ?o shelf_bar_a) {}))"
TASKS = {
    "pick": ("put some mug on shelf.", _SHELVED.format("")),
    "clean": ("put a clean mug in shelf.", _SHELVED.format("(didclean ?o)")),
    "heat": ("heat some mug and put it in shelf.", _SHELVED.format("(didheat ?o)")),
    "cool": ("put a cool mug in shelf.", _SHELVED.format("(didcool ?o)")),
    "look": (
        "look at mug under the desklamp.",
        "(exists (?o - object) (and (mug ?o) (held ?o) (at loc_bar_g) (lit loc_bar_g)))",
    ),
    "pick-two": (
        "put two mug in shelf.",
        "(and (inside mug_bar_a shelf_bar_a) (inside mug_bar_b shelf_bar_a))",
    ),
}


def write_game(folder, task_type="pick"):
    sentence, goal = TASKS[task_type]
    folder.mkdir(parents=True, exist_ok=True)
    game = {"pddl_domain": _domain(), "grammar": _grammar(sentence), "pddl_problem": _problem(goal)}
    (folder / "game.tw-pddl").write_text(json.dumps(game))
    return folder / "game.tw-pddl"


def _domain():
    actions = "\n".join(
        f"(:action {name} :parameters ({parameters}) :precondition (and {needs}) :effect (and {effect}))"
        for name, (parameters, needs, effect, _, _) in _ACTIONS.items()
    )
    types = "(:requirements :adl :typing) (:types location receptacle object)"
    return f"(define (domain house) {types} (:predicates {_PREDICATES}) {actions})"


def _problem(goal):
    spots = " ".join(f"loc_bar_{spot}" for spot in sorted({*_SPOTS.values(), "z"}))
    objects = f"{spots} - location {' '.join(_SPOTS)} - receptacle {' '.join(_THINGS)} - object"
    facts = [
        "(at loc_bar_z) (lamp desklamp_bar_a) (mug mug_bar_a) (mug mug_bar_b)",
        "(canclean sink_bar_a_bar_basin) (canheat microwave_bar_a) (cancool fridge_bar_a)",
        *(f"(stands {place} loc_bar_{spot})" for place, spot in _SPOTS.items()),
        *(f"(shut {place})" for place in _SPOTS if place.startswith(("cabinet", "fridge", "microwave"))),
        *(f"(inside {thing} {place})" for thing, place in _THINGS.items()),
    ]
    return (
        f"(define (problem p) (:domain house) (:objects {objects}) (:init {' '.join(facts)}) (:goal {goal}))"
    )


def _grammar(sentence):
    room = "[{r.indefinite + ' ' + r.name | stands(r:receptacle, l:location)}]"
    texts = {
        "intro": [{"rhs": f"Around you, you see {room}.\n\nYour task is to: {sentence}"}],
        "view": [
            {"condition": "shut(r:receptacle)", "rhs": "The {r.name} is closed."},
            {"rhs": f"On the {{r.name}}, you see {_SIGHT}."},
        ],
        "list_empty": [{"rhs": "nothing"}],
        "list_separator": [{"rhs": ", "}],
        "list_last_separator": [{"rhs": ", and "}],
        **{name: [{"rhs": action[4]}] for name, action in _ACTIONS.items()},
    }
    actions = "\n".join(
        f'action {name} {{ template :: "{action[3]}"; feedback :: "#{name}#"; }}'
        for name, action in _ACTIONS.items()
    )
    return f'grammar :: """\n{json.dumps(texts, indent=1)}\n""";\n{actions}'
