"""What the steps of a run mean, for someone who does not read the trace."""

from collections.abc import Sequence

from app.agent.runs import Run, Step

_DOING = {
    "Search": "Searching",
    "Lookup": "Reading",
    "Read": "Reading",
    "List": "Listing",
    "Calculate": "Calculating",
    "Table": "Calculating",
    "Finish": "Checking the reply",
    "Reply": "Checking the reply",
}
_DONE = {
    "Search": "Searched for “{}”",
    "Rephrase": "Took it as “{}”",
    "Extend": "Took it as “{}”",
    "Rework": "Took it as “{}”",
    "Lookup": "Looked up “{}”",
    "Read": "Read “{}”",
    "Calculate": "Calculated {}",
    "Table": "Calculated {}",
    "Finish": "Answered “{}”",
    "Reply": "Wrote a reply",
    "NotFound": "Gave up",
}


def doing(action: str) -> str:
    return _DOING.get(action, "Working")


def done(step: Step) -> str:
    return _DONE.get(step.action, f"{step.action}: {{}}").format(step.argument)


def passages_read(steps: Sequence[Step]) -> list[tuple[str, str]]:
    """The place and the text of each passage that the latest search or reading brought."""
    for step in reversed(steps):
        if step.action in ("Search", "Lookup", "Read") and (found := _passages(step.observation)):
            return found
    return []


def edited_parts(run: Run, index: int, branches: Sequence[Run]) -> set[str]:
    """Which of "thought" and "action" a person wrote. A step says only that one of them is a person's."""
    step, runs = run.steps[index], {one.id: one for one in branches}
    if step.author != "user":
        return set()
    if step.confidence is not None:  # the model chose the action
        return {"thought"}
    earlier = runs.get(run.parent or "")
    while earlier and earlier.steps[index : index + 1] == (step,):
        earlier = runs.get(earlier.parent or "")
    if not earlier or index >= len(earlier.steps):
        return {"action"}
    old = earlier.steps[index]
    parts = {"thought"} if step.thought and step.thought.split() != old.thought.split() else set()
    return (
        parts if parts and (step.action, step.argument) == (old.action, old.argument) else {*parts, "action"}
    )


def _passages(observation: str) -> list[tuple[str, str]]:
    """Either the text stands below its title, or each line is a title, a colon and its text."""
    lines = observation.splitlines()
    if not observation.startswith("# "):
        return [(place, text) for place, _, text in (line.partition(": ") for line in lines[::-1]) if text]
    found: dict[str, str] = {}
    place = ""
    for line in filter(None, lines):
        if line.startswith("# "):
            place = line.removeprefix("# ")
        elif not line.startswith("## "):
            found[place] = f"{found.get(place, '')} {line}".strip()
    return list(found.items())
