"""Ordering and listing names for people to read."""

import re
import unicodedata
from collections.abc import Iterable

from eigenfaces.core.text import printable

_NUMBER = re.compile("0*([0-9]+)")


def as_typed(text: str) -> str:
    """Trimmed, and in the Unicode form that a keyboard gives."""
    return unicodedata.normalize("NFC", text).strip()


def shown(name: str) -> str:
    """A file's name for messages and matching: printable, and in one Unicode form."""
    return printable(unicodedata.normalize("NFC", name))


def natural_key(name: str) -> str:
    """Sorts `s2` before `s10`, and a folder's files together. One string is far lighter than a tuple."""
    return f"{_NUMBER.sub(_by_length, name.casefold()).replace('/', chr(1))}\0{name}"


def _by_length(number: re.Match[str]) -> str:
    return f"0{chr(len(number[1]))}{number[1]}"


def some_of(names: Iterable[str], most: int = 8) -> str:
    """For messages: 'a', 'b' and 12 more."""
    listed = list(names)
    first = ", ".join(repr(name[:60]) for name in listed[:most])
    return f"{first} and {len(listed) - most:,} more" if len(listed) > most else first
