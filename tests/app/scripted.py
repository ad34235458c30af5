"""A policy and a model that follow a script, and a library held in memory, for tests without a model."""

from types import SimpleNamespace

from app.agent.events import Finished, Writing
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Request, Run
from app.research.conversation import solve_request
from app.tuning.dictation import admits
from grammars.step_grammar import reply_grammar, step_grammar, thought_grammar
from grammars.syntax import ACTION_LABEL, Move, format_action, format_thought
from knowledge_base.articles import Article, Hit, Section
from knowledge_base.text import keywords

ARTICLES = {
    "Frankenstein": "Frankenstein is a novel by the author Mary Shelley. It was published in 1818.",
    "Mary Shelley": "Mary Shelley (30 August 1797 – 1 February 1851) was a writer. She was born in London.",
    "Mercury (planet)": "Mercury is the planet nearest to the Sun. Its year lasts 88 days.",
    "Mercury (element)": "Mercury is a liquid metal. It was used in thermometers.",
}

YES, NO = 5.0, -5.0  # a model's log-odds


class Shelf:
    libraries = (SimpleNamespace(name="shelf", kind="text", language="en", date="2026-01", licence="CC0"),)

    def __init__(self, articles=ARTICLES):
        self.articles = articles

    def search(self, query, limit=5, *, exclude=frozenset(), follow_links=True):
        shared = {
            title: len(set(keywords(query)) & set(keywords(f"{title} {text}")))
            for title, text in self.articles.items()
        }
        best = sorted(
            (title for title in shared if shared[title] and title not in exclude), key=lambda t: -shared[t]
        )
        return [Hit(title, self.articles[title], "shelf", 0.9) for title in best[:limit]]

    def read(self, title, library=""):
        return Article(title, (Section(self.articles[title], page=3),), library="shelf")

    def meanings(self, name):
        return [title for title in self.articles if title.startswith(f"{name} (")]

    def relevance(self, query, texts):
        return None

    def tables(self, title, library=""):
        return ()


class Says:
    """A model that has an answer for each purpose. Text that the real grammar bars fails the test.

    An answer is a value, a function of the messages, or a list of those, whose last is given from then on.
    Unless told otherwise it agrees with its own reply, which leaves the most to the check.
    """

    def __init__(self, reply="Not found.", *, kind="fact", is_own_case=False, context_size=4096, **answers):
        self.context_size = context_size
        self.asked = []
        self._answers = {
            "reply": reply,
            "understand": f"{'personal' if is_own_case else 'general'} {kind}",
            "claim_of": lambda messages: messages.turns[-1],
            "short": lambda messages: messages.turns[-1].split()[-1].rstrip("."),
            **dict.fromkeys(("enough", "answers", "side"), YES),
            "story": "personal" if is_own_case else "general",
            "sort": "fact",
            "extent": "only",
            **dict.fromkeys(("planted", "changed", "outdated", "tool"), NO),
            **dict.fromkeys(("calculate", "table", "choice", "pronoun", "subject"), "none"),
            **answers,
        }

    def count(self, text):
        return len(text) // 4

    def lean(self, messages):
        return self._answer(messages)

    def write(self, messages, form, budget, barred=()):
        text = self._answer(messages)
        assert admits(reply_grammar(form), text), f"The grammar of “{messages.purpose}” bars “{text}”."
        assert text.split()[0].rstrip(",.") not in barred
        yield text
        return text

    def shown_for(self, purpose):
        """All that it was given, each time."""
        return ["\n".join(one.turns) for one in self.asked if one.purpose == purpose]

    def _answer(self, messages):
        answer = self._answers[messages.purpose]
        if isinstance(answer, list):
            answer = answer[min(len(self.shown_for(messages.purpose)), len(answer) - 1)]
        self.asked.append(messages)
        return answer(messages) if callable(answer) else answer


def yes_on(words):
    """An answer: yes where the model was given these words."""
    return lambda messages: YES if words in "\n".join(messages.turns) else NO


class Barred(tuple):
    """A scripted move that the grammar is expected to forbid. The next move is made in its place."""


class Script:
    """Makes its moves in order. One that the real grammar would not let a model write fails the test."""

    def __init__(self, *moves, model=None):
        self.model = model or Says()
        self.moves = [Move(*move) for move in moves]
        self.barred = [isinstance(move, Barred) for move in moves]
        self.offers = []

    def prepare(self, task):
        yield from ()

    def decide(self, task, steps, offer, thought=""):
        self.offers.append(offer)
        yield Writing("", "")
        while True:
            assert self.moves, f"The script has run out, after {steps[-1:]}"
            move, is_barred = self.moves.pop(0), self.barred.pop(0)
            assert is_admitted(move, offer, thought) != is_barred, f"{move} after {steps[-1:]}"
            if not is_barred:
                break
        own = move.thought if offer.thought_length or offer.thought_pattern else ""
        return Move(
            thought or own, move.action, move.argument, 1.0 if move.confidence is None else move.confidence
        )

    def propose(self, task, steps, offer):
        moves = []
        for _ in range(offer.samples):
            moves.append((yield from self.decide(task, steps, offer)))
        return moves

    def draft(self, *_):
        raise AssertionError("Only a game asks for a draft.")


def is_admitted(move, offer, given_thought=""):
    thinks_first = offer.thought_pattern and not given_thought
    thought = format_thought(move.thought) + ACTION_LABEL
    if thinks_first and not admits(thought_grammar(offer.thought_pattern), thought):
        return False
    return admits(step_grammar(offer.actions), format_action(move.action, move.argument))


def play(policy, text, *, edit=None, shelf=None, reply=None, **request):
    """The finished run."""
    agent = Agent(policy, Run(Request(text, can_ask=reply is not None, **request)), edit)
    resources = Resources(lambda: shelf or Shelf(), lambda question: reply, 5)

    def events():
        result = yield from solve_request(agent, resources)
        yield Finished(Run(agent.run.request, agent.run.steps, result))

    return list(events())[-1].run


def actions_of(run):
    return [step.action for step in run.steps]
