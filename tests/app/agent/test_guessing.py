import pytest

from app.agent.guessing import guess_next


@pytest.mark.parametrize(
    ("tokens", "guess"),
    [
        ([1, 2, 3, 4, 5, 6, 1, 2], [3, 4, 5]),
        ([8, 1, 2, 3, 1, 2, 4, 8, 1, 2], [3, 1, 2]),  # the longer match, though it is the earlier
        ([1, 2, 3, 1, 2, 4, 9, 1, 2], [4, 9, 1]),
        ([1, 2, 3, 9, 2], []),
        ([1, 2, 3], []),
        ([5], []),
    ],
)
def test_a_guess_goes_on_from_the_longest_and_latest_match(tokens, guess):
    assert list(guess_next(tokens, 3)) == guess
