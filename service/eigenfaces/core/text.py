"""Other people's text made safe to show, and counts in words."""

import re

# Controls, line separators, overrides of the writing direction, and the halves of surrogate pairs that
# stand for a file name's stray bytes. Joiners and direction marks stay: Persian, Hebrew and emoji need them.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that UTF-8 can carry and that steers no terminal. What would is written as an escape."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def plural(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
