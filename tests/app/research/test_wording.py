import pytest

from app.research import terms
from app.research.assists import wording
from app.research.assists.follow_up import depends_on_earlier
from knowledge_base.text import language

CASES = {
    wording.is_open: (
        ["Why is the sky blue?", "Summarise this article", "Who was Aristotle?", "How does a laser work?",
         "What is the Eiffel Tower?", "Warum ist der Himmel blau?", "Recommend me a book"],
        ["Who was Aristotle's teacher?", "What is the capital of Peru?", "How many moons has Mars?",
         "Who wrote Emma?", "How tall is the Eiffel Tower?", "What is 12 times 7?"],
    ),
    wording.is_yes_or_no: (
        ["Is Paris in France?", "Oslo and Bergen, are they both ports?"],
        ["Is Oslo or Bergen larger?", "Will Smith was born in which city?", "Who is older?"],
    ),
    wording.is_small_talk: (
        ["Thanks!", "ok, thank you so much", "hello"],
        ["Thanks, and who wrote it?", "Great Britain"],
    ),
    language.is_foreign: (
        ["Wer schrieb Faust?", "מי כתב את המלט?", "法国的首都是什么?", "Chi ha scritto la Divina Commedia?"],
        ["Who wrote Der Ring des Nibelungen?", "Einstein birthplace", "What does 北京 mean?"],
    ),
    depends_on_earlier: (
        ["and where was she born?", "What about Peru?", "Summarise this article", "Why?"],
        ["Where did Mozart write his operas?", "Who wrote Emma?", "How many moons are there around Mars?"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("test", CASES, ids=lambda test: test.__name__)
def test_kinds_of_request(test):
    yes, no = CASES[test]
    assert [text for text in yes if not test(text)] == []
    assert [text for text in no if test(text)] == []


def test_names():
    text = "When did J. R. R. Tolkien visit the Bank of England with Émile Zola's son?"
    assert terms.names(text) == ["J. R. R. Tolkien", "Bank of England", "Émile Zola"]


def test_the_subject_leaves_out_the_asking():
    assert wording.subject_of("Please summarise the article on Marie Curie.") == "Marie Curie"
