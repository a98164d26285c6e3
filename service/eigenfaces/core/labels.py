"""What may name a person. Labels are text: `007` is not `7`, and `NA` is a name."""

import unicodedata

from eigenfaces.errors import InvalidInputError

_UNPRINTABLE = {"Cc", "Zl", "Zp"}  # controls, line and paragraph separators
# These reorder the text that follows them, in a log or a table too. Joiners and direction marks stay:
# Persian, Hebrew and emoji need them.
_DIRECTION_OVERRIDES = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def clean_label(text: str, max_length: int) -> str:
    """The one spelling of a label, so that a name from macOS equals the same name typed elsewhere."""
    if not isinstance(text, str):
        raise InvalidInputError(f"A label is text, and this is {type(text).__name__}. Give str(label).")
    label = unicodedata.normalize("NFC", text).strip()
    if not label:
        raise InvalidInputError("The label is empty. Give the person's name or another identifier.")
    if len(label) > max_length:
        raise InvalidInputError(
            f"The label has {len(label):,} characters and the limit is {max_length:,}. "
            "Shorten it, or raise --max-label-length."
        )
    for character in label:
        category = unicodedata.category(character)
        if category == "Cs":
            raise InvalidInputError(f"The label {label!a} is not valid Unicode. Write it in UTF-8.")
        if category in _UNPRINTABLE or character in _DIRECTION_OVERRIDES:
            raise InvalidInputError(
                f"The label {label!r} holds the control character U+{ord(character):04X}. Remove it."
            )
    return label
