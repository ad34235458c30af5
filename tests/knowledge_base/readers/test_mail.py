import base64
import io
import plistlib
import quopri
import struct
from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from PIL import Image

from knowledge_base.articles import Article
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Skipped, mailbox, open_source
from knowledge_base.readers.documents import ocr
from tests.knowledge_base.readers.office_samples import compound, items_of, lines_of, outlook_properties, xlsx
from tests.knowledge_base.readers.samples import pdf, read_all

HEADER = "From: Zoë <zoe@esk.test>; Date: 2030-05-06 23:30 -0500"
SENT = "Sent by Zoë on 6 May 2030"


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
        (
            SENT,
            f"Subject: Café dues; {HEADER}; Attachments: Dues.XLSX, a.pdf, a.dwg, b.png, message\nPay 65.",
            None,
        ),
        ("Attachment Dues.XLSX: Boats", "Boat: Gull; Fee: 65", None),
        ("Attachment a.pdf, page 1", "Terms.", None),
        (f"Attachment message: {SENT}", f"Subject: Earlier; {HEADER}\nCalm.", None),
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
            ["Ask Ann.", "From an earlier mail, quoted by Lee, Ann", "> Who Else?"],
        ),
    ],
)
def test_mail_as_programs_really_write_it(tmp_path, rest, lines):
    assert lines_of(tmp_path, "a.eml", b"From: Lee, Ann <ann@" + rest)[1:] == ["From: Lee, Ann <ann@", *lines]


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
        "Sent by Zoë on 1 January 2030\nSubject: Dues; From: Zoë; Cc: Bo <bo@esk.test>; "
        "Date: 2030-01-01 00:00 +0000; Attachments: a.txt, Earlier\n"
        "Pay by Friday.\n\nAttachment a.txt\nTerms.\n\nAttachment Earlier\nCalm."
    )


def voices(tmp_path, mail):
    """Each section's heading and text, without the line of header fields."""
    first, *rest = items_of(tmp_path, "a.eml", bytes(mail))[0].sections
    return [(first.heading, first.text.partition("\n")[2]), *((one.heading, one.text) for one in rest)]


QUOTED = "From an earlier mail, quoted by Zoë on 6 May 2030"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("No.\n> It is 90.\n>> How much?\nI offer 70.", {}),
        ("No.\n> It is \n> 90. \n>> How much? \nI offer \n70.", {"params": {"format": "flowed"}}),
        (
            "No.<blockquote type=cite>It is 90.<blockquote>How much?</blockquote></blockquote>"
            "<blockquote style='margin-left: 40px; border: none'>I offer 70.</blockquote>",
            {"subtype": "html"},
        ),
    ],
)
def test_quoted_words_are_not_the_senders(tmp_path, text, options):
    (mail := message()).set_content(text, **options)
    assert voices(tmp_path, mail) == [
        (SENT, "No."),
        (QUOTED, "> It is 90.\n>> How much?"),
        (SENT, "I offer 70."),
    ]


@pytest.mark.parametrize(("subtype", "joint"), [("plain", "\n"), ("html", "<br>")])
def test_a_repeated_header_gives_the_author_of_what_follows(tmp_path, subtype, joint):
    lines = [
        "Agreed.",
        "",
        "From: Bo Lee [mailto:bo@esk.test]",
        "Sent: 5 May",
        "Subject: Dues",
        "",
        "It is 90.",
    ]
    (mail := message()).set_content(joint.join(lines), subtype=subtype)
    own, (heading, text) = voices(tmp_path, mail)
    assert (own, heading) == ((SENT, "Agreed."), "Written by Bo Lee, quoted by Zoë on 6 May 2030")
    assert text.endswith("\n> It is 90.")


def test_a_journey_is_no_repeated_header(tmp_path):
    ticket = "From: Esk\nTo: Varn\nDate: 5 May 2030 10:15"
    assert voices(tmp_path, message(text=ticket)) == [(SENT, ticket)]


def test_no_version_of_a_mail_hides_what_another_holds(tmp_path):
    mail = message(text="The meeting is on Friday at noon, in the hall.")
    mail.add_alternative("<a href='x'>View</a><img src='cid:scan'>", subtype="html")
    Image.new("RGB", (400, 130), "white").save(picture := io.BytesIO(), "PNG")
    mail.get_payload()[1].add_related(picture.getvalue(), "image", "png", cid="<scan>")
    event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Dues\nLOCATION:Hall\nEND:VEVENT\nEND:VCALENDAR\n"
    mail.add_alternative(event, subtype="calendar")
    mail.add_attachment(event.encode(), "application", "ics", filename="invite.ics")
    mail.add_attachment(" ", filename="blank.txt")
    article, *rest = items_of(tmp_path, "a.eml", bytes(mail))
    assert "in the hall" in article.text and article.text.count("Event: Dues; Place: Hall") == 1
    assert [item.reason for item in rest if isinstance(item, Skipped)] == [ocr.NO_TEXT, "it has no text"]


@pytest.mark.parametrize(
    ("encoding", "encode"), [("base64", base64.encodebytes), ("quoted-printable", quopri.encodestring)]
)
def test_an_attached_mail_that_was_encoded(tmp_path, encoding, encode):
    head = f"From: bo\nContent-Type: message/rfc822\nContent-Transfer-Encoding: {encoding}\n\n"
    assert (
        lines_of(tmp_path, "a.eml", head.encode() + encode(bytes(message(text="Pay £4."))))[-1] == "Pay £4."
    )


@pytest.mark.parametrize("kind", ["message/delivery-status", "multipart/mixed; boundary=lost"])
def test_parts_of_unusual_shape_are_read(tmp_path, kind):
    assert "Action: failed" in lines_of(
        tmp_path, "a.eml", f"From: bo\nContent-Type: {kind}\n\nAction: failed\n"
    )


def test_apple_mails_own_files(tmp_path):
    def emlx(flags):
        return b"%d  \n%s%s" % (len(bytes(message())), bytes(message()), plistlib.dumps({"flags": flags}))

    assert lines_of(tmp_path, "1.emlx", emlx(1))[-1] == "Pay by Friday."
    assert "deleted" in items_of(tmp_path, "2.emlx", emlx(3))[0].reason


@pytest.mark.parametrize(
    ("rtf", "line"),
    [
        (
            rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag1 <table><tr><th>}Boat"
            rb"{\*\htmltag1 <th>}Fee\htmlrtf \cell x\htmlrtf0 {\*\htmltag1 <tr><td>}G\'fcll\u8364?"
            rb"{\*\htmltag1 <td>}65}",
            "Boat: Güll€; Fee: 65",
        ),
        (rb"{\rtf1\ansi Pay by Friday.\par}", "Pay by Friday."),
    ],
)
def test_outlooks_text_inside_its_rtf(tmp_path, rtf, line):
    file = outlook_properties({0x37: "Dues"}, header_bytes=32) | {"__substg1.0_10090102": compress(rtf)}
    assert lines_of(tmp_path, "a.msg", compound(file)) == ["Subject: Dues", line]


def test_outlooks_signed_mail_and_meetings(tmp_path):
    (signed := message()).add_attachment("Terms.", filename="a.txt")
    noon = 135_379_728_000_000_000
    file = outlook_properties({0x37: "Dues", 0x8000: "Hall"}, {0x60: noon, 0x61: noon}, header_bytes=32) | {
        "__nameid_version1.0": {"__substg1.0_00030102": struct.pack("<IHH", 0x8208, 6, 0)},
        "__attach_version1.0_#00000000": outlook_properties({0x370E: "multipart/signed"})
        | {"__substg1.0_37010102": bytes(signed)},
    }
    _, event, *rest = lines_of(tmp_path, "a.msg", compound(file))
    assert "Starts: Tuesday 1 January 2030, 12:00 UTC" in event and event.endswith("Place: Hall")
    assert rest == ["Pay by Friday.", "Attachment a.txt", "Terms."]
