"""Where a gallery is, and how to say so without giving a password away."""

import re
from pathlib import Path


def default_gallery(model_path: Path) -> Path:
    """Beside the model's folder and not in it, since training replaces that folder."""
    folder = model_path.resolve() if model_path.name in ("", "..") else model_path
    return folder.with_name(f"{folder.name}.gallery.db")


def is_url(location: str | Path) -> bool:
    # One slash is enough: a URL that has passed through Path has lost the other.
    return re.match(r"[A-Za-z][\w+.-]+:/", str(location)) is not None


def redacted(location: str | Path) -> str:
    """The location as it may be logged. Where a URL is ambiguous, too much is hidden."""
    if not is_url(location):
        return str(location)
    text = re.sub(r"(?is)([?&][^=&]*password=).*", r"\1***", str(location))
    return re.sub(r"(?s)^([^:]+:/+[^:]*:).*@", r"\1***@", text)
