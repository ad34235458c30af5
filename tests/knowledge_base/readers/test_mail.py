from email.message import EmailMessage

import pytest

from knowledge_base.articles import Article
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Skipped, mailbox, open_source
from tests.knowledge_base.readers.office_samples import compound, items_of, lines_of, outlook_properties, xlsx
from tests.knowledge_base.readers.samples import pdf, read_all

HEADER = "From: Zoë <zoe@esk.test>; Date: 2030-05-06 23:30 -0500"


def message(subject="Dues", text="Pay by Friday."):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "Zoë <zoe@esk.test>", subject, "6 May 2030 23:30 -0500"
    mail.set_content(text)
    return mail


def test_a_message_with_its_attachments(tmp_path):
    mail = message("Café dues")
    mail.add_alternative("<p>Pay <s>30</s>65.<img src='cid:logo'></p>", subtype="html")
    mail.get_payload()[1].add_related(b"logo", "image", "png", cid="<logo>")
    files = {
        "Dues.XLSX": xlsx([["Boat", "Fee"], ["Gull", 65]]),
        "a.pdf": pdf(["Terms."]),
        "a.dwg": b"x",
        "b.png": b"x",
    }
    for name, data in files.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    mail.add_attachment(message("Earlier", "Calm."))
    article, *rest = items_of(tmp_path, "a.eml", bytes(mail))
    assert (article.title, article.date) == ("Café dues", "2030-05-06")
    assert [(section.heading, section.text, section.page) for section in article.sections] == [
        ("Café dues", f"{HEADER}; Attachments: Dues.XLSX, a.pdf, a.dwg, b.png, message\nPay 65.", None),
        ("Attachment Dues.XLSX: Boats", "Boat: Gull; Fee: 65", None),
        ("Attachment a.pdf, page 1", "Terms.", None),
        ("Attachment message: Earlier", f"{HEADER}\nCalm.", None),
    ]
    assert [item for item in rest if isinstance(item, Skipped)] == [
        Skipped("a.eml, attachment a.dwg", "its format is not supported"),
        Skipped("a.eml, attachment b.png", "it is damaged, or not really a picture"),
    ]


@pytest.mark.parametrize(
    ("rest", "lines"),
    [
        ("\n\nLe café est fermé.".encode(), ["Le café est fermé."]),
        (b"\nContent-Type: text/plain; charset=iso-8859-1\n\nIt\x92s \xa35.", ["It’s £5."]),
        (b"\nContent-Type: text/plain; charset=nonsense\nDate: soon\n\nCalm.", ["Calm."]),
        (
            b"\nContent-Type: text/plain; format=flowed\n\nAsk \nAnn.\n> Who \n> Else?",
            ["Ask Ann.", "> Who Else?"],
        ),
    ],
)
def test_mail_as_programs_really_write_it(tmp_path, rest, lines):
    assert lines_of(tmp_path, "a.eml", b"From: Lee, Ann <ann@" + rest) == ["From: Lee, Ann <ann@", *lines]


def test_forwarding_has_a_limit(tmp_path):
    mail = message()
    for _ in range(7):
        inner, mail = mail, message()
        mail.add_attachment(inner)
    assert "messages deep" in items_of(tmp_path, "a.eml", bytes(mail))[-1].reason


def test_a_mailbox_gives_an_article_for_each_message_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(mailbox, "_BATCH_MESSAGES", 2)
    texts = ["Calm.\n\n>From here on, wind.", "From 1990 on it ran.\nNote: twice.", "Fog."]
    envelope = b"From zoe Mon May  6 23:30:00 2030\n"
    data = b"\n".join(envelope + bytes(message(f"Log {n}", text)) for n, text in enumerate(texts))
    (tmp_path / "Inbox.mbox").write_bytes(data.replace(b"\n", b"\r\n"))
    articles = read_all(tmp_path / "Inbox.mbox")
    assert [article.title for article in articles] == [f"Log {n} (Inbox, 2030-05-06)" for n in range(3)]
    assert articles[0].text.endswith("Calm.\nFrom here on, wind.") and articles[1].text.endswith(
        "Note: twice."
    )
    with open_source(tmp_path / "Inbox.mbox") as source:
        first, *_ = source.read(part := source.parts()[0])
        assert [item for batch in source.read(part, first.position) for item in batch.items] == articles[2:]


def test_a_file_that_is_no_mail_is_refused(tmp_path):
    assert "not really EML" in items_of(tmp_path, "a.eml", "Just words.")[0].reason
    assert "not really MSG" in items_of(tmp_path, "a.msg", "Just words.")[0].reason
    (tmp_path / "a.mbox").write_text("Just words.")
    with pytest.raises(KnowledgeBaseError, match="holds no messages"):
        read_all(tmp_path / "a.mbox")


def test_outlook(tmp_path):
    texts = {0x37: "Dues", 0x0C1A: "Zoë", 0x0C1F: "/O=ESK/CN=ZOE", 0x1000: "Pay by Friday."}
    file = outlook_properties(texts, {0x39: 135_379_296_000_000_000}, header_bytes=32) | {
        "__recip_version1.0_#00000000": outlook_properties(
            {0x3001: "Bo", 0x39FE: "bo@esk.test"}, {0x0C15: 2}
        ),
        "__attach_version1.0_#00000000": outlook_properties({0x3707: "a.txt"})
        | {"__substg1.0_37010102": b"Terms."},
        "__attach_version1.0_#00000001": outlook_properties({0x3001: "Earlier"})
        | {"__substg1.0_3701000D": outlook_properties({0x1000: "Calm."}, header_bytes=24)},
    }
    article = items_of(tmp_path, "a.msg", compound(file))[0]
    assert isinstance(article, Article) and article.date == "2030-01-01"
    assert article.text == (
        "Dues\nFrom: Zoë; Cc: Bo <bo@esk.test>; Date: 2030-01-01 00:00 +0000; Attachments: a.txt, Earlier\n"
        "Pay by Friday.\n\nAttachment a.txt\nTerms.\n\nAttachment Earlier\nCalm."
    )
