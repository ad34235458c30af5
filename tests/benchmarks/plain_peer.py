"""The least that ReAct can do on Footnote's engine and search: whole passages, no citations and no check."""

from app.agent.runs import Result, Step
from app.agent.task import Example, Observation, Offer, Prompt, Task
from grammars.actions import Action, Text, one_line
from grammars.syntax import Move

LIKELY = 0.15  # a third passage is read only from this score on
INSTRUCTIONS = (
    "Use only the observations. Think in a sentence or two, which give the facts that matter. Then act: "
    "Search[words] for a fact that you lack, Finish[answer] with as few words as will do, or NotFound[]."
)


def worked(question, passages, *steps):
    return Example("", (Step("", "Search", question, passages, "task"), *steps), f"Question: {question}")


EXAMPLES = (
    worked(
        "On which river does the capital of Hungary lie?",
        "Hungary: Hungary is a country in Central Europe. Its capital is Budapest.\n"
        "Budapest: Budapest lies on both banks of the Danube.",
        Step("Hungary's capital is Budapest, which lies on the Danube.", "Finish", "the Danube"),
    ),
    worked(
        "When did the architect of the Sagrada Família die?",
        "Sagrada Família: The Sagrada Família is a church in Barcelona, designed by Antoni Gaudí.",
        Step(
            "Antoni Gaudí designed it. I lack the date of his death.",
            "Search",
            "Antoni Gaudí",
            "Antoni Gaudí: Antoni Gaudí (25 June 1852 – 10 June 1926) was a Catalan architect.",
        ),
        Step("Gaudí died on 10 June 1926.", "Finish", "10 June 1926"),
    ),
    worked(
        "Which is higher, Ben Nevis or Snowdon?",
        "Snowdon: Snowdon, in Wales, rises to 1,085 m.\nBen Nevis: Ben Nevis, in Scotland, rises to 1,345 m.",
        Step("Ben Nevis has 1,345 m, and Snowdon only 1,085 m.", "Finish", "Ben Nevis"),
    ),
    worked(
        "Were Chopin and Rodin both composers?",
        "Frédéric Chopin: Chopin was a Polish composer.\nAuguste Rodin: Rodin was a French sculptor.",
        Step("Chopin was a composer, but Rodin was a sculptor.", "Finish", "no"),
    ),
)


class PlainReAct(Task):
    prompt, max_steps = Prompt(INSTRUCTIONS, EXAMPLES), 5

    def __init__(self, question, collection):
        self.reminder = f"Question: {question}"
        self._question, self._collection = question, collection
        self._queries, self._shown = (), set()

    def actions(self, last):
        searching = [] if last else [Action("Search", Text(100, self._queries))]
        return [*searching, Action("Finish", Text(100)), Action("NotFound")]

    def offer(self, situation):
        return Offer(self.actions(situation.last)) if self._queries else Move("", "Search", self._question)

    def perform(self, move):
        if move.action != "Search":
            outcome = "answered" if move.action == "Finish" else "not_found"
            return Observation("", Result(outcome, move.argument or None))
        hits = self._collection.search(move.argument, 3, follow_links=not self._queries)
        hits = hits[:2] + [hit for hit in hits[2:] if hit.score >= LIKELY]
        new = [f"{hit.title}: {one_line(hit.text)}" for hit in hits if hit.text not in self._shown]
        self._queries += (move.argument,)
        self._shown.update(hit.text for hit in hits)
        return Observation("\n".join(new) or "Nothing new was found.")
