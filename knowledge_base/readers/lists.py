"""The marks of list items and tick boxes."""

BULLET = "•"
TICKS = {True: "☒", False: "☐"}

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL")),
    *((10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
_LARGEST_IN_LETTERS = 3999


def list_item(mark: str, text: str) -> str:
    """A tick box takes the place of a bullet."""
    is_ticked = mark == BULLET and text.lstrip().startswith(tuple(TICKS.values()))
    return text if is_ticked or not mark else f"{mark} {text}"


def numeral(number: int, style: str) -> str:
    """The number in a style named as in HTML, by its first item: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= _LARGEST_IN_LETTERS:
        return str(number)
    letters = ""
    if style in "aA":
        while number:
            number, place = divmod(number - 1, 26)
            letters = chr(ord("A") + place) + letters
    else:
        for value, symbol in _ROMAN:
            count, number = divmod(number, value)
            letters += symbol * count
    return letters.lower() if style.islower() else letters
