"""Amounts and durations as people write them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from knowledge_base.text.filler_words import word_set

_CODES = word_set(
    """AED ARS AUD BDT BGN BHD BRL BTC CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP ETB EUR FJD GBP GEL GHS
    HKD HRK HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KHR KRW KWD KZT LAK LBP LKR MAD MUR MXN MYR NGN NOK
    NPR NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF
    XOF ZAR"""
)
_ABBREVIATIONS = word_set("kr kr. Kr zł Kč Ft Fr. SFr. Rs Rs. Rp RM lei руб. 円 元")
SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "JPY": "¥", "INR": "₹"}

_MINUS = "-−–—‐‑‒－"
_SIGNS = dict.fromkeys(map(ord, f"{_MINUS}+()"), " ")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，％￥", "0123456789.,%¥")
_PLAIN = re.compile(r"-?(?:[1-9][0-9]{0,24}|0)(?:\.[0-9]{1,2})?")
_AMOUNT = re.compile(
    r"(\D{0,10}?)([0-9](?:[0-9.,'’ ]{0,38}[0-9])?|(?<![^\W\d])[.,][0-9]{1,20})"
    r"([eE][-+]?[0-9]{1,2})?(\D{0,18})"
)
_WITH_POINT = re.compile(
    r"(?:[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?"  # the second is Indian
)
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[.'’ ]\d{3})+|\d*)(?:,\d+)?")
_NO_CENTS = re.compile(f"^[.,][{_MINUS}]{{1,2}}")  # 50,- is fifty
_UNIT = re.compile(r"(?:%|‰|°?[^\W\d_¹²³⁰⁴-⁹]{1,10}[²³.]?(?:/[^\W\d]{1,5})?|°)?")
_REMARK = re.compile(r"(?<=\S)(?: ?\[.*\]| \((?=.*[^\W\d]|\d{4}\)).*\)|[*†‡]+)$")
_CLOCK = re.compile(rf"([{_MINUS}]?)(\d{{1,5}}):([0-5]\d)(?::([0-5]\d(?:\.\d{{1,6}})?))?(?: ?h)?")
_SPELT_DURATION = re.compile(
    r"(?:(\d{1,5}(?:[.,]\d\d?)?) ?h(?:rs?|ours?)?)? ?(?:(\d{1,5}) ?(m(?:ins?|inutes?)?)?)?", re.IGNORECASE
)


class Amount(NamedTuple):
    """Its value if the decimal mark is a point, and if it is a comma. Empty where that cannot be."""

    point: str
    comma: str
    unit: str

    @property
    def mark(self) -> str:
        """The decimal mark that it proves, if any."""
        return "" if self.point and self.comma else "." if self.point else ","

    @property
    def is_ambiguous(self) -> bool:
        return not self.mark and self.point != self.comma

    def value(self, mark: str) -> str:
        return (self.point or self.comma) if mark == "." else (self.comma or self.point)


@lru_cache(1000)
def is_currency(text: str) -> bool:
    if text in _CODES or text in _ABBREVIATIONS:
        return True
    signs = [letter for letter in text if not (letter.isascii() and letter.isupper())]
    return len(text) <= 4 and len(signs) == 1 and unicodedata.category(signs[0]) == "Sc"


def without_remark(text: str) -> str:
    """A comment, a footnote's star or an aside in brackets is no part of a value."""
    return _REMARK.sub("", text, count=1) if text[-1:] in "])*†‡" and len(text) < 1000 else text


def amount_of(text: str) -> Amount | None:
    if _PLAIN.fullmatch(text):
        return Amount(text, "" if "." in text else text, "")
    if not (found := _AMOUNT.fullmatch(without_remark(text).removeprefix("'").translate(_FULL_WIDTH))):
        return None
    before, digits, exponent, after = found.groups("")
    after = _NO_CENTS.sub("", after)
    prefix, suffix = before.translate(_SIGNS).split(), after.translate(_SIGNS).split()
    is_code = len(digits) > 2 and digits[0] == "0" and not {".", ","} & set(digits)
    words = [word for word in suffix if not is_currency(word)]
    if is_code or not all(map(is_currency, prefix)) or len(words) > 1 or not _UNIT.fullmatch("".join(words)):
        return None
    is_bracketed = "(" in before and ")" in after
    is_trailed = any(sign in after for sign in _MINUS)
    if (is_trailed and words) or ("(" in before + after) != is_bracketed:
        return None
    sign = "-" if is_bracketed or is_trailed or any(sign in before for sign in _MINUS) else ""

    def read(form: re.Pattern[str], mark: str) -> str:
        if not form.fullmatch(digits):
            return ""
        bare = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
        return f"{Decimal(sign + bare + exponent):f}"

    amount = Amount(read(_WITH_POINT, "."), read(_WITH_COMMA, ","), " ".join([*prefix, *suffix]))
    return amount if amount.point or amount.comma else None


def proven_mark(amounts: Iterable[Amount]) -> str:
    """Empty where they prove none, or both."""
    marks = {amount.mark for amount in amounts} - {""}
    return marks.pop() if len(marks) == 1 else ""


def likely_mark(amounts: Collection[Amount]) -> str:
    """For a column in which each mark has three digits after it, as in 1.200. Empty where nothing tells."""
    unclear = [amount for amount in amounts if amount.is_ambiguous]
    written = "." if "." in unclear[0].point else ","
    other = "," if written == "." else "."
    whole = [abs(Decimal(amount.point)) for amount in amounts if amount.point == amount.comma]
    is_money = any(is_currency(amount.unit) for amount in unclear)
    # Whoever drops the decimals of 850 would not keep the zeros of 1.200.
    keeps_zeros = any(amount.point.endswith("0") for amount in unclear)
    if any(100 <= number < 1000 for number in whole) and keeps_zeros:
        return other
    if is_money and any(whole):
        return other
    return "." if written == "," and any(amount.unit in ("£", "$", "¥", "₹") for amount in unclear) else ""


def seconds_of(text: str) -> str:
    """Of 7:30, 7:30:15 or 7h 30m. A lone "30 m" may be a length, and is none."""
    text = without_remark(text)
    if found := _CLOCK.fullmatch(text):
        seconds = int(found[2]) * 3600 + int(found[3]) * 60 + Decimal(found[4] or 0)
        return str(-seconds if found[1] else seconds)
    if (found := _SPELT_DURATION.fullmatch(text)) and (found[1] or len(found[3] or "") > 1):
        return str(Decimal((found[1] or "0").replace(",", ".")) * 3600 + int(found[2] or 0) * 60)
    return ""


def in_figures(value: Decimal) -> str:
    """To four decimals, or four digits where it is tiny."""
    text = f"{value:.4f}" if abs(value) >= Decimal("0.01") else f"{Decimal(f'{value:.4g}'):f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text) if value else "0"


def on_the_clock(seconds: Decimal) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60}:{minutes % 60:02}" + (f":{rest:02}" if rest else "")
