import pytest

from app import model_library
from app.desktop.remedies import Advice, advise
from app.errors import FootnoteError, explain
from app.tasks.research.tools.review import NO_CHECKER


@pytest.mark.parametrize(
    ("message", "text", "page"),
    [
        (
            "m.gguf is damaged. Run `footnote model get m` to fetch it again.",
            "m.gguf is damaged. Get it on the Models page. If it is listed there, remove it first.",
            "models",
        ),
        (
            "The name sample belongs to the built-in sample. Choose another with --name.",
            "The name sample belongs to the built-in sample. "
            "Rename the file or folder, or remove the other library on the Libraries page.",
            "libraries",
        ),
        (
            "The history is locked. Unlock it in the window's sidebar, or with `footnote history unlock`.",
            "The history is locked. Unlock it in the window's sidebar.",
            "",
        ),
        ("Cannot read my--name.txt. Check the path.", "Cannot read my--name.txt. Check the path.", ""),
    ],
)
def test_a_command_gives_way_to_a_button_and_the_cause_stays(message, text, page):
    assert advise(message) == advise(text) == Advice(text, page)


def test_the_products_own_messages_lose_their_commands():
    messages = [NO_CHECKER, explain(OSError(28, "full"))]
    for name in ("nonesuch", "smollm2-135m"):
        with pytest.raises(FootnoteError) as refusal:
            model_library.resolve_model(name, lambda _: False, print, print)
        messages.append(str(refusal.value))
    for advice in map(advise, messages):
        assert advice.page and not any(part in advice.text for part in ("`", " --", "FOOTNOTE_"))
