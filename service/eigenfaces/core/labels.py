"""What may name a person. Labels are text: `007` is not `7`, and `NA` is a name."""

import unicodedata

from eigenfaces.core.text import UNPRINTABLE
from eigenfaces.errors import InvalidInputError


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
    if found := UNPRINTABLE.search(label):
        if unicodedata.category(found[0]) == "Cs":
            raise InvalidInputError(f"The label {label!a} is not valid Unicode. Write it in UTF-8.")
        raise InvalidInputError(
            f"The label {label!r} holds the control character U+{ord(found[0]):04X}. Remove it."
        )
    return label
