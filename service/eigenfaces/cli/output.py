"""What the commands print: results on standard output, everything else on standard error.

Labels and file names are other people's text, so all of it passes through `printable`.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from eigenfaces.core.text import UNPRINTABLE, printable

if TYPE_CHECKING:
    from eigenfaces.datasets.dataset import Skipped


def say(*lines: str) -> None:
    _write(_stdout(), lines)


def warn(*lines: str) -> None:
    if sys.stderr is not None:
        _write(sys.stderr, lines)


def _stdout() -> TextIO:
    if sys.stdout is None:  # closed before the command started
        raise BrokenPipeError
    return sys.stdout


def _write(stream: TextIO, lines: Iterable[str]) -> None:
    text = "".join(printable(line) + "\n" for line in lines)
    print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), end="", file=stream)
    stream.flush()


def print_json(answer: object) -> None:
    """Dataclasses become objects and bytes become base64, as over HTTP."""
    from base64 import b64encode

    import orjson

    text = orjson.dumps(answer, lambda data: b64encode(data).decode(), orjson.OPT_SERIALIZE_NUMPY).decode()
    text = UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)  # escaped in JSON's own way
    _stdout().buffer.write(text.encode() + b"\n")
    sys.stdout.flush()


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in (heads, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in cells]


def reasons(heading: str, pictures: "Sequence[Skipped]") -> list[str]:
    """Every picture by name with its reason, under a heading. Nothing where there are none."""
    if not pictures:
        return []
    return [f"{heading} ({len(pictures):,}):", *(f"  {each.name}: {each.reason}" for each in pictures)]


def shell_line(*words: str | Path) -> str:
    """A command that works as pasted into a shell."""
    return " ".join(_quote(str(word)) for word in words)


def _quote(word: str) -> str:
    if printable(word) == word:
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"


def own_command(*words: str | Path) -> str:
    """An `eigenfaces` command that works as pasted, also where the environment is not activated."""
    started_as = Path(sys.argv[0])
    if started_as.name == "__main__.py":
        return shell_line(sys.executable, "-m", "eigenfaces", *words)
    on_path = shutil.which("eigenfaces")
    same = on_path is not None and Path(on_path).resolve() == started_as.resolve()
    return shell_line("eigenfaces" if same else sys.argv[0], *words)
