import json
import random
from dataclasses import replace

import pytest

from app.agent.task import Attempt, Situation
from app.errors import FootnoteError
from app.games.webshop.goals import draw_goals, split_of, true_price
from app.games.webshop.reward import reward
from app.games.webshop.shop import open_shop
from app.games.webshop.task import Shopping, buy_first_result
from grammars.syntax import Move
from tests.app.tiny_shop import PRODUCTS, write_shop


@pytest.fixture
def shop(tmp_path):
    return open_shop(write_shop(tmp_path))


def all_goals(shop, seed=0):
    return [goal for split in ("train", "test") for goal in draw_goals(shop.products, seed, split)]


def goal_for(shop, asin):
    return next(goal for goal in all_goals(shop) if goal.product.asin == asin)


def product(shop, asin):
    return next(product for product in shop.products if product.asin == asin)


def shopping(shop, goal, query, *buttons, max_steps=0):
    task = Shopping(shop, goal, Attempt(), max_steps)
    assert goal.text in task.perform(Move("", "Start")).text
    moves = [Move("", "Search", query), *(Move("", "Click", button) for button in buttons)]
    return task, [task.perform(move) for move in moves][-1]


def offered(task):
    return task.offer(Situation(False, None)).actions[0].argument.options


def test_raw_records_are_read_as_the_original_reads_them(shop):
    shorts = product(shop, "SHORTS")
    assert shorts.prices == (10.0, 1025.5)
    assert shorts.options == {"color": ("black | white", "navy [new]"), "size": ("small", "large")}
    assert product(shop, "SOAP").prices == (100.0,)
    assert goal_for(shop, "SOAP").text.startswith("i need soap, and price lower than 1")


def test_loaded_records_are_read_too(tmp_path):
    loaded = {
        "asin": "KETTLE",
        "name": "Kettle",
        "BulletPoints": ["Hot"],
        "pricing": [5],
        "options": {"a": ["b"]},
    }
    (write_shop(tmp_path) / "products.json").write_text(json.dumps([loaded]))
    (kettle,) = open_shop(tmp_path / "products.json").products
    assert (kettle.features, kettle.prices, kettle.options) == (("Hot",), (5.0,), {"a": ("b",)})


def test_damaged_records_are_counted_and_repeats_skipped(tmp_path):
    extra = [
        PRODUCTS[0],
        {"asin": "nan"},
        {"asin": "NONAME"},
        7,
        PRODUCTS[1] | {"asin": "X", "pricing": "free"},
    ]
    shop = open_shop(write_shop(tmp_path, PRODUCTS + extra))
    assert (len(shop.products), shop.damaged) == (len(PRODUCTS), 3)


@pytest.mark.parametrize("name", ["items_shuffle.json", "items_ins_v2.json"])
def test_a_broken_file_is_named(shop, name):
    (shop.path.parent / name).write_text('[{"asin": ')
    with pytest.raises(FootnoteError, match=f"{name} is damaged"):
        open_shop(shop.path)


def test_missing_files(tmp_path):
    with pytest.raises(FootnoteError, match="holds no WebShop products"):
        open_shop(tmp_path)
    (tmp_path / "products.json").write_text("[]")
    with pytest.raises(FootnoteError, match="No instructions lie beside"):
        open_shop(tmp_path)


def test_goals_are_seeded_one_for_each_product_and_the_shares_never_mix(shop):
    assert all_goals(shop, 1) == all_goals(shop, 1) != all_goals(shop, 2)
    assert len({goal.product.asin for goal in all_goals(shop)}) == len(all_goals(shop)) == 11
    for seed in range(3):
        assert {split_of(goal.product) for goal in shop.goals(seed, "train")} == {"train"}
        assert {split_of(goal.product) for goal in shop.goals(seed)} == {"test"}
        assert all(true_price(goal.product, seed) < goal.price_limit for goal in all_goals(shop, seed))


def test_buying_the_goals_own_product_and_options_scores_1(shop):
    for goal in (goal for seed in range(4) for goal in all_goals(shop, seed)):
        _, end = shopping(shop, goal, goal.product.title, "item 1", *goal.options, "Buy Now")
        assert end.result.score == 1


def test_that_holds_for_every_real_goal(real_data):
    goals = all_goals(open_shop(real_data / "webshop"))
    assert len(goals) == 415
    assert {reward(goal, goal.product, goal.options) for goal in goals} == {1}


def test_partial_rewards(shop):
    goal = goal_for(shop, "KETTLE")  # one attribute, one option and a price
    assert buy_first_result(shop, goal) == pytest.approx(2 / 3)
    assert reward(goal, product(shop, "KETTLE2"), goal.options) == pytest.approx(1 / 3)
    assert reward(goal, product(shop, "LAMP0"), goal.options) == 0  # no word of the title is shared
    distant = replace(goal.product, title="Tavi " + "a b c", query="other", categories=())
    assert (
        reward(replace(goal, product=replace(goal.product, title="Tavi aa bb cc dd ee")), distant, ())
        == 1 / 3
    )


@pytest.mark.parametrize("query", ['kettle" OR NEAR(', "kettles*", "text: -kettle"])
def test_a_query_is_only_words(shop, query):
    assert {hit.asin for hit in shop.search(query)} == {"KETTLE", "KETTLE2"}


def test_only_the_buttons_on_the_page_are_possible(shop):
    task, page = shopping(shop, goal_for(shop, "LAMP0"), "lamp", "Next >")
    buttons = task.actions(False)[0].argument.options
    assert buttons == ("item 4", "item 5", "item 6", "Back to Search", "< Prev", "Next >")
    assert all(f"[{button}]" in page.text for button in buttons)
    with pytest.raises(FootnoteError, match="not on this page"):
        task.perform(Move("", "Click", "item 1"))


def test_a_search_without_hits_leads_back(shop):
    task, page = shopping(shop, goal_for(shop, "SOAP"), "???")
    assert page.text.startswith("No results.")
    assert offered(task) == ("Back to Search",)


def test_nothing_is_offered_twice(shop):
    task, _ = shopping(shop, goal_for(shop, "SHORTS"), "shorts", "item 1", "small", "Features", "< Prev")
    assert offered(task) == (
        "black | white",
        "navy [new]",
        "Back to Search",
        "< Prev",
        "Description",
        "Buy Now",
    )
    task.perform(Move("", "Click", "< Prev"))
    assert "item 1" not in offered(task)


def test_leaving_an_item_clears_its_options(shop):
    goal = goal_for(shop, "KETTLE")
    _, end = shopping(shop, goal, "tavi", "item 1", *goal.options, "< Prev", "item 1", "Buy Now")
    assert end.result.score < 1


@pytest.mark.parametrize("max_steps", [4, 5, 7, 15])
def test_even_a_shopper_who_avoids_buying_buys_in_time(shop, max_steps):
    chance = random.Random(max_steps)
    for _ in range(20):
        task, page = shopping(shop, goal_for(shop, "SHORTS"), "shorts lamp", max_steps=max_steps)
        while not page.result:
            if task.actions(False)[0].name == "Search":
                page = task.perform(Move("", "Search", "lamp kettle"))
            else:
                others = [button for button in offered(task) if button != "Buy Now"]
                page = task.perform(Move("", "Click", chance.choice(others or ["Buy Now"])))
        assert task.steps_taken <= max_steps
