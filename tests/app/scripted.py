"""A policy and a model that follow a script, and a library held in memory, for tests without a model."""

from functools import cache
from types import SimpleNamespace

from app.agent.events import Finished, Writing
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Request, Run
from app.agent.task import Offer
from app.research.conversation import solve_request
from grammars.constraint import Constrainer
from grammars.step_grammar import reply_grammar, step_grammar, thought_grammar
from grammars.syntax import ACTION_LABEL, Move, format_action, format_thought
from knowledge_base.articles import Article, Hit, Section
from knowledge_base.text import keywords
from models.catalog import Traits

ARTICLES = {
    "Frankenstein": "Frankenstein is a novel by the author Mary Shelley. It was published in 1818.",
    "Mary Shelley": "Mary Shelley (30 August 1797 – 1 February 1851) was a writer. She was born in London.",
    "Mercury (planet)": "Mercury is the planet nearest to the Sun. Its year lasts 88 days.",
    "Mercury (element)": "Mercury is a liquid metal. It was used in thermometers.",
}

YES, NO = 5.0, -5.0  # a model's log-odds
_END = 256  # the token, after those of the bytes


class Shelf:
    libraries = (SimpleNamespace(name="shelf", kind="text", date="2026-01", licence="CC0"),)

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

    def only_title(self):
        return next(iter(self.articles)) if len(self.articles) == 1 else None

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

    def __init__(self, *moves, draft_confidence=1.0, model=None):
        self.model = model or Says()
        self.moves = [Move(*move) for move in moves]
        self.barred = [isinstance(move, Barred) for move in moves]
        self.offers = []
        self.draft_confidence = draft_confidence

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

    def draft(self, task, steps, actions):
        possible = (move for move in self.moves if is_admitted(move, Offer(actions)))
        move = next(possible, Move("", actions[0].name, "draft"))
        return Move("", move.action, move.argument, self.draft_confidence)

    def weigh(self, task, steps, action, arguments):
        wanted = self.draft(task, steps, task.actions(last=True)).argument
        return [-0.5 if argument == wanted else -2.0 for argument in arguments]


def is_admitted(move, offer, given_thought=""):
    thinks_first = offer.thought_pattern and not given_thought
    thought = format_thought(move.thought) + ACTION_LABEL
    if thinks_first and not admits(thought_grammar(offer.thought_pattern), thought):
        return False
    return admits(step_grammar(offer.actions), format_action(move.action, move.argument))


def admits(grammar, text):
    constraint = _bytewise().constrain(grammar)
    for byte in text.encode():
        if constraint.finished or constraint.mask[byte] != 0:
            return False
        constraint.accept([byte])
    return constraint.finished or constraint.mask[_END] == 0


@cache
def _bytewise():
    pieces = [*(bytes([byte]) for byte in range(256)), None]
    return Constrainer(pieces, _END, lambda text: list(text.encode()))


def play(policy, text, *, edit=None, shelf=None, traits=None, reply=None, **request):
    """The finished run."""
    agent = Agent(policy, Run(Request(text, can_ask=reply is not None, **request)), edit)
    resources = Resources(
        lambda: shelf or Shelf(), traits or Traits(strategy="assisted"), lambda question: reply, 5
    )

    def events():
        result = yield from solve_request(agent, resources)
        yield Finished(Run(agent.run.request, agent.run.steps, result))

    return list(events())[-1].run


def actions_of(run):
    return [step.action for step in run.steps]
