"""Knows a private key or an export of passwords by its text, whatever format it was saved in."""

import re

from knowledge_base.articles import Article
from knowledge_base.readers.documents.limits import Unwanted
from knowledge_base.readers.exclusions import BY_NAME

# The heading alone is in many manuals, so some of the key must follow it.
_PRIVATE_KEY = re.compile(
    r"(?:BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)? ?-|PuTTY-User-Key-File-\d).{0,300}?[A-Za-z0-9+/]{40}"
    r"|AGE-SECRET-KEY-1[A-Z0-9]{40}",
    re.DOTALL,
)
_FIELD = r"""(?:^|; )\W{{0,9}}(?:login[ _])?(?:{})["']?: ?\S"""
_PASSWORD = re.compile(
    _FIELD.format("pass(?:word|wort|phrase)|pwd|kennwort|mot de passe|contraseña|wachtwoord|senha|пароль"),
    re.IGNORECASE,
)
_ACCOUNT = re.compile(
    _FIELD.format(
        r"user(?: ?name| id)?|login(?: name)?|account|e-?mail|ur[li]|(?:web ?)?site|benutzer(?:name)?"
        r"|identifiant|usuario|gebruikersnaam|логин"
    ),
    re.IGNORECASE,
)
_FEWEST_ENTRIES = 3
_MOST_LINES_AN_ENTRY = 12


def holds_private_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))


def refuse_secrets(article: Article) -> None:
    if holds_private_key(article.text):
        raise Unwanted(f"it holds a private key; {BY_NAME}")
    if _lists_passwords(article.text.splitlines()):
        raise Unwanted(f"it is a list of passwords; {BY_NAME}")


def _lists_passwords(lines: list[str]) -> bool:
    """A note that gives one password among other things is no list."""
    with_password = [line for line in lines if _PASSWORD.search(line)]
    rows = sum(bool(_ACCOUNT.search(line)) for line in with_password)
    if rows >= _FEWEST_ENTRIES or (rows and 2 * rows >= len(lines)):
        return True
    is_dense = len(with_password) >= max(_FEWEST_ENTRIES, len(lines) / _MOST_LINES_AN_ENTRY)
    return is_dense and 2 * sum(bool(_ACCOUNT.search(line)) for line in lines) > len(with_password)
