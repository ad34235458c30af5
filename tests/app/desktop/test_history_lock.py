import pytest

from app.history import History, locking
from tests.app.sample_runs import answered


@pytest.mark.slow
def test_lock_ask_and_unlock(asker, footnote_home):
    user = asker
    with History() as history:
        history.save(answered("Who keeps the quokka?", "Xanthippe"))
    user.window.sidebar.refresh()
    user.open_saved("Who keeps the quokka?")

    user.click("Settings page")
    user.click("Lock…")
    user.enter("Passphrase", "open sesame")
    user.enter("The same again", "open seasme")
    user.see("The two passphrases differ")
    user.enter("Passphrase", "open sesame")
    user.enter("The same again", "open sesame")
    user.see("nothing is saved")
    assert locking.is_locked() and user.history() == [] and user.named("Unlock…")
    user.click("Ask page")
    assert "Xanthippe" not in user.text()

    user.ask("Who wrote Frankenstein?")
    assert user.finish().steps and "Private: not saved" in user.text()
    assert "Unlock it" not in user.text()

    user.click("Unlock the history…")
    user.enter("Passphrase", "open barley")
    user.see("That is not the passphrase")
    user.enter("Passphrase", "open sesame")
    user.until(user.history)
    user.ask("thanks")
    user.finish()
    assert user.history() == ["Who keeps the quokka?"] and "nothing is saved" not in user.text()


def test_a_lock_from_the_terminal_reaches_an_open_window(user):
    locking.lock("open sesame")
    user.window.sidebar.refresh()  # as when the window is activated
    user.see("The history is locked")
