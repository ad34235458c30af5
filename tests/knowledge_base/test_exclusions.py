"""What a folder holds but its user did not mean to add is listed, and not read."""

import json
from email.message import EmailMessage

import pytest

from app import libraries
from knowledge_base.articles import Article
from knowledge_base.readers import Skipped, documents, formats
from tests.knowledge_base.readers.office_samples import xlsx
from tests.knowledge_base.readers.samples import read_all
from tests.knowledge_base.test_refreshing import in_process, read, stored_bytes, write  # noqa: F401

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "Quokka" * 11 + "\n-----END OPENSSH PRIVATE KEY-----\n"
LOGINS = "name,url,username,password\nBank,https://bank.test,ann,quokka1\n"


def mailbox(*headers):
    return "".join(
        f"From - Mon Jan 05 10:00:00 2026\n{header}\nFrom: ann@esk.test\nSubject: Mail {n}\n\nText {n}.\n\n"
        for n, header in enumerate(headers)
    )


def outcome(folder):
    items = read_all(folder)
    titles = [item.title for item in items if isinstance(item, Article)]
    return titles, {item.name: item.reason for item in items if isinstance(item, Skipped)}


def test_no_folder_vanishes_unlisted_but_a_programs_own(tmp_path):
    names = ["$RECYCLE.BIN", "#recycle", ".Trash-1000", ".private", "node_modules", ".git", "Node.js", "Spam"]
    write(tmp_path, {f"{name}/{number}.txt": "Text." for number, name in enumerate(names)})
    titles, skipped = outcome(tmp_path)
    assert (titles, sorted(skipped)) == (["6", "7"], sorted(names[:5]))
    assert outcome(tmp_path / "#recycle") == (["1"], {})


def test_a_link_is_followed_only_where_the_user_put_it_and_not_upwards(tmp_path, monkeypatch):
    files = ["me/work/a.txt", "me/private/b.txt", "stick/c.txt", "far/d.txt", "user/e.txt"]
    write(tmp_path, dict.fromkeys(files, "Text."))
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "user")
    links = {"me/work/up": "me", "me/work/stick": "stick", "me/work/home": "user", "stick/on": "far"}
    for link, target in (links | {"stick/f.txt": "far/d.txt"}).items():
        (tmp_path / link).symlink_to(tmp_path / target)
    titles, skipped = outcome(tmp_path / "me/work")
    assert (titles, sorted(skipped)) == (["a", "c"], ["home", "stick/f.txt", "stick/on", "up"])


def test_the_data_folder_is_no_source(tmp_path, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "stick" / "data"))
    summary = libraries.add_library(write(tmp_path / "stick", {"a.txt": "Ships."}))
    assert [one.name for one in summary.skipped] == ["data"] and not libraries.needs_refresh("stick")


def test_deleted_mail_and_spam_are_counted_and_not_read(tmp_path):
    kept = ["X-Mozilla-Status: 0001", "X-Gmail-Labels: Inbox,Trash collection"]
    gone = ["X-Mozilla-Status: 0009", "X-Mozilla-Status2: 00200000", "X-Gmail-Labels: Unread,Spam"]
    files = {
        "All.mbox": mailbox(*kept, *gone),
        "Trash": mailbox("To: bo"),
        "Junk.mbox/mbox": mailbox("To: bo"),
    }
    titles, skipped = outcome(write(tmp_path, files | {"Deleted Items/a.eml": "From: bo\n\nText."}))
    assert titles == ["Mail 0 (All)", "Mail 1 (All)"]
    assert sorted(skipped) == ["All.mbox, 3 of 5 messages", "Deleted Items", "Junk.mbox", "Trash"]
    assert outcome(tmp_path / "Trash") == (["Mail 0 (Trash)"], {})


def test_the_mailboxes_of_apple_mail_and_thunderbird(tmp_path):
    files = dict.fromkeys(["Work.mbox/mbox", "Inbox", "Inbox.sbd/esk.test"], mailbox("To: bo"))
    files |= dict.fromkeys(["Work.mbox/table_of_contents", "Inbox.msf", "Inbox.sbd/esk.test.msf"], "Index")
    assert outcome(write(tmp_path, files)) == (["Mail 0 (Inbox)", "Mail 0 (esk)", "Mail 0 (Work)"], {})
    assert outcome(tmp_path / "Work.mbox") == (["Mail 0 (Work)"], {})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("id_ed25519", KEY),
        ("server.md", f"# Server\n\nLog in with this.\n\n```\n{KEY}```"),
        ("export.csv", LOGINS),
        ("vault.csv", "folder,name,login_uri,login_username,login_password\nA,Bank,bank.test,ann,quokka1\n"),
        ("safe.txt", "[Bank]\nUser Name: ann\nPassword: quokka1\n\n" * 3),
        ("mine.xlsx", xlsx([["Site", "Login", "Password"], ["Bank", "ann", "quokka1"]])),
    ],
)
def test_secrets_are_skipped_in_a_folder_and_read_by_name(tmp_path, name, content):
    folder = write(tmp_path / "docs", {"a.txt": "Ships."})
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [skipped] = libraries.add_library(folder).skipped
    assert skipped.name == name and "by its own name" in skipped.reason and b"uokka" not in stored_bytes()
    assert libraries.add_library(folder / name, "docs").library.articles == 2
    assert libraries.refresh_library("docs").library.articles == 2


def test_talk_of_passwords_and_keys_is_no_secret(tmp_path):
    files = {
        "house.txt": "The bins go out on Monday.\n\nNetwork: Esk\nPassword: gull\n\nEmail: ann@esk.test",
        "manual.md": "A key begins with `-----BEGIN RSA PRIVATE KEY-----` and must be kept safe.",
    }
    assert outcome(write(tmp_path, files)) == (["house", "manual"], {})


def test_a_secret_attachment_costs_only_itself(tmp_path):
    mail = EmailMessage()
    mail["From"] = "ann@esk.test"
    mail.set_content("Here they are.")
    mail.add_attachment(LOGINS, subtype="csv", filename="logins.csv")
    titles, skipped = outcome(write(tmp_path, {"a.eml": str(mail)}))
    assert (titles, list(skipped)) == (["a"], ["a.eml, attachment logins.csv"])


def test_what_an_earlier_release_took_in_leaves_with_the_next_refresh(tmp_path, monkeypatch):
    spam = mailbox("To: bo", "X-Gmail-Labels: Spam").replace("Mail 1", "Quokka")
    folder = write(tmp_path / "docs", {"a.mbox": spam, "export.csv": LOGINS})
    with monkeypatch.context() as earlier:
        earlier.setitem(formats.READER_EDITIONS, "documents", "2")
        earlier.setattr(documents, "refuse_secrets", lambda article: None)
        earlier.setattr(documents.mime, "is_discarded", lambda data: False)
        assert libraries.add_library(folder).library.articles == 3
    assert libraries.refresh_library("docs").library.articles == 1 and b"uokka" not in stored_bytes()


def test_keep_notes_are_read_once_and_deleted_ones_not_at_all(tmp_path):
    note = {"isTrashed": False, "isPinned": False, "title": "Shop", "userEditedTimestampUsec": 1.9e15}
    note["listContent"] = [{"text": "Rope", "isChecked": True}, {"text": "Tar", "isChecked": False}]
    files = {"Shop.json": json.dumps(note), "Old.json": json.dumps(note | {"isTrashed": True})}
    write(tmp_path, files | dict.fromkeys(["Shop.html", "Old.html"], "<p>Rope"))
    assert outcome(tmp_path) == (["Shop"], {"Old.json": "the note was deleted"})
    [article] = read_all(tmp_path / "Shop.json")
    assert (article.text, article.date) == ("☒ Rope\n☐ Tar", "2030-03-17")
