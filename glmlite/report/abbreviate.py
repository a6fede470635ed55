"""R's `abbreviate`, which shortens the column names of a correlation table."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence


def abbreviate(names: Sequence[str], length: int) -> list[str]:
    """Shorten names to `length` characters, or as few more as keep them distinct."""
    short: dict[str, str] = {}
    clashing = list(dict.fromkeys(names))
    longest = max(map(len, names), default=0)
    while clashing:
        short.update({name: _shorten(name, length) for name in clashing})
        counts = Counter(short.values())
        clashing = [name for name in short if counts[short[name]] > 1 and length < longest]
        length += 1
    return [short[name] for name in names]


def _is_vowel(character: str) -> bool:
    return unicodedata.normalize("NFD", character)[0] in "aeiouø"


# What goes first, and whether only from the ends of words.
_PASSES: tuple[tuple[Callable[[str], bool], bool], ...] = (
    (_is_vowel, True),
    (_is_vowel, False),
    (str.islower, True),
    (str.islower, False),
    (bool, False),
)


def _shorten(name: str, length: int) -> str:
    """Drop characters from the right, never a word's first, and then the spaces."""
    words = [list(word) for word in name.strip().split(" ")]
    excess = sum(map(len, words)) - length
    for is_droppable, ends_only in _PASSES:
        for word in reversed(words):
            for index in range(len(word) - 1, 0, -1):
                if excess > 0 and is_droppable(word[index]):
                    del word[index]
                    excess -= 1
                elif ends_only:
                    break
    text = " ".join(map("".join, words))
    return text.replace(" ", "") if len(text) > length else text
