"""Mail: a message with its attachments is one article."""

import email
import email.policy
import re
from email.utils import parsedate_to_datetime

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.plain import read_html, text_of
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.text import tidy


def read(data: bytes) -> Article:
    message = email.message_from_bytes(data, policy=email.policy.default)
    subject = tidy(str(message["Subject"] or ""))
    header = [f"{name}: {tidy(str(message[name]))}" for name in ("From", "To", "Cc", "Date") if message[name]]
    date = parsedate_to_datetime(message["Date"]).date().isoformat() if message["Date"] else ""
    text = ""
    if body := message.get_body(("plain", "html")):
        payload = body.get_payload(decode=True)
        is_html = body.get_content_subtype() == "html"
        text = read_html(payload).text if is_html else unwrap(text_of(payload, body.get_content_charset("")))
    return Article(subject, (Section("\n".join(["; ".join(header), text]).strip(), subject),), date=date)


def read_mailbox(data: bytes) -> Article:
    messages = [read(part) for part in re.split(rb"(?m)^From .*\n", data) if part.strip()]
    return Article("", tuple(section for message in messages for section in message.sections))
