"""Teaches several claims with one observation.

The observation is most of a claim's tokens, and the trainer computes it once for all of them. Unlike verdicts
on the same evidence also show a model what tells them apart.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.agent.runs import Step
from app.research.assists.claim import VERDICTS, Claim
from app.research.terms import plain_title, stems
from app.tuning.lessons import Lesson
from app.tuning.oracle import LIKENESS, facts_lacking
from app.tuning.trajectories import Trajectory

_MOST_OF_A_LABEL = 2  # in one trajectory


class Siblings:
    def __init__(self, lessons: Sequence[Lesson], taught: Iterable[Trajectory]) -> None:
        self._untaught = {_reminder(lesson): lesson for lesson in lessons}
        for trajectory in taught:
            self._note(trajectory)

    def is_taught(self, lesson: Lesson) -> bool:
        return _reminder(lesson) not in self._untaught

    def join(self, trajectory: Trajectory) -> Trajectory:
        """Adds untaught claims about its best article, whose verdicts follow from its first observation."""
        self._note(trajectory)
        (own,) = trajectory.dialogues
        search, labels, dialogues = own.steps[0], Counter([trajectory.kind]), [own]
        subject = plain_title(search.observation.rpartition("\n")[2].partition(": ")[0])
        for reminder, lesson in list(self._untaught.items()):
            label = lesson.answers[0]
            has_room = labels[label] < _MOST_OF_A_LABEL
            if subject in lesson.request.text and has_room and _is_settled(lesson, search.observation):
                labels[label] += 1
                verdict = Step("", "Finish", VERDICTS[label], f"{label}.")
                dialogues.append(replace(own, reminder=reminder, steps=(search, verdict)))
                del self._untaught[reminder]
        return replace(trajectory, dialogues=tuple(dialogues))

    def _note(self, trajectory: Trajectory) -> None:
        for dialogue in trajectory.dialogues:
            self._untaught.pop(dialogue.reminder, None)


def _reminder(lesson: Lesson) -> str:
    return f"{Claim.label}: {lesson.request.text}"


def _is_settled(lesson: Lesson, observation: str) -> bool:
    if not lesson.facts:
        return VERDICTS[lesson.answers[0]] == "unknown"
    read = stems(observation)
    shown = [f for f in lesson.facts if len(stems(f.sentence) & read) >= LIKENESS * len(stems(f.sentence))]
    return bool(shown) and not facts_lacking(lesson, shown, read)
