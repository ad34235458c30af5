"""A shopping goal as a task for the loop."""

from collections.abc import Sequence
from pathlib import Path

from app.agent import methods
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.task import Attempt, Observation, Offer, Situation
from app.errors import FootnoteError
from app.games.episode_task import Episode, episode_path, load_prompt, scored
from app.games.webshop.browser import BACK, BUY, DESCRIPTION, FEATURES, NEXT, PREVIOUS, Browser
from app.games.webshop.goals import Goal
from app.games.webshop.reward import reward
from app.games.webshop.shop import Shop, open_shop
from grammars.actions import Action, Choice, Span, Text
from grammars.syntax import Move

SEARCH, CLICK = "Search", "Click"

_PROMPTS = Path(__file__).with_name("prompts.toml")
_THOUGHT_LENGTH = 200
_MAX_QUERY = 300
# Left to itself, a small model restates the instruction and then clicks any item.
_CHOOSING = "The first item that fits is "


def solve_request(agent: Agent, resources: Resources) -> methods.Solving:
    request = agent.run.request
    shop = open_shop(episode_path(request))
    goals = shop.goals(request.options.get("seed", 0), request.options.get("split", "test"))
    if (number := request.options.get("goal", 0)) not in range(len(goals)):
        raise FootnoteError(f"{shop.path} gives only {len(goals)} goals. Start a new episode.")
    return methods.solve(agent, lambda attempt: Shopping(shop, goals[number], attempt, request.max_steps))


def buy_first_result(shop: Shop, goal: Goal) -> float:
    """The baseline without a model: search for the whole instruction, and buy the first hit as it comes."""
    hits = shop.search(goal.text)
    return reward(goal, hits[0], ()) if hits else 0.0


class Shopping(Episode):
    max_steps = 15  # the opening, and 14 actions

    def __init__(self, shop: Shop, goal: Goal, attempt: Attempt, max_steps: int = 0) -> None:
        super().__init__(attempt)
        self.max_steps = max_steps or self.max_steps
        self.prompt = load_prompt(_PROMPTS, "shopping", attempt.style)
        self.reminder = f"Instruction: {goal.text}"
        self.opening = f"{self.reminder}\n[Search]"
        self._wanted = goal
        self._browser = Browser(shop)
        self._searches: list[str] = []
        self._read: set[tuple[str, str]] = set()  # a product's id, and the button to one of its pages
        self._page_is_new = False

    def possible(self, last: bool) -> Sequence[Action]:
        if self._browser.page == "search":
            return [Action(SEARCH, Text(_MAX_QUERY))]
        return _clicking([BUY] if last and self._browser.page == "item" else self._browser.buttons())

    def consider(self, situation: Situation) -> Offer:
        if self._browser.page == "search":
            if self._searches:
                # No span may be left to try, so a second search is free text.
                return Offer([Action(SEARCH, Text(_MAX_QUERY, tuple(self._searches)))], 0)
            return Offer([Action(SEARCH, Span((self._wanted.text,), max_words=30))], 0)
        steps_after = self.max_steps - self.steps_taken - 1
        buttons = self._browser.buttons()
        timely = [button for button in buttons if self._steps_to_buy_after(button) <= steps_after] or buttons
        fresh = [button for button in timely if not self._is_repeat(button)] or timely
        if not (self.thinks and self._page_is_new):
            return Offer(_clicking(fresh), 0)
        opening = _CHOOSING if self._browser.page == "results" and self._browser.items else ""
        return Offer(_clicking(fresh), _THOUGHT_LENGTH, thought_opening=opening)

    def carry_out(self, move: Move) -> Observation:
        browser, button = self._browser, move.argument
        if not any(a.name == move.action and a.accepts(button) for a in self.possible(last=False)):
            raise FootnoteError(
                f"{move.action}[{button}] is not on this page. The products may have changed."
            )
        if move.action == SEARCH:
            self._searches.append(move.argument)
            self._page_is_new = True
            return Observation(browser.search(move.argument))
        if button == BUY and browser.product:
            score = reward(self._wanted, browser.product, browser.chosen.values())
            # What Reflexion learns of a purchase is its score, as in the original.
            result = scored(score, f"Bought: {', '.join([browser.product.title, *browser.chosen.values()])}.")
            return Observation(f"Your score is {100 * score:.0f} of 100.", result)
        before = browser.page
        text = browser.click(button)
        self._page_is_new = button == NEXT or (browser.page != before and button not in (BACK, PREVIOUS))
        if self._page_is_new and browser.product:
            self._read.add((browser.product.asin, button if browser.page == "details" else ""))
        return Observation(text)

    def _steps_to_buy_after(self, button: str) -> int:
        if button in (NEXT, PREVIOUS):
            return 1 if self._browser.page == "details" else 2
        return {BUY: 0, BACK: 3, DESCRIPTION: 2, FEATURES: 2}.get(button, 1)

    def _is_repeat(self, button: str) -> bool:
        browser = self._browser
        if not browser.product:
            item = browser.items.get(button)
            return (item.asin, "") in self._read if item else button == PREVIOUS
        if holding := [name for name, values in browser.groups.items() if button in values]:
            return all(name in browser.chosen for name in holding)
        return (browser.product.asin, button) in self._read


def _clicking(buttons: list[str]) -> list[Action]:
    return [Action(CLICK, Choice(tuple(buttons)))]
