"""The reference in docs/cli.md is made from the commands. To rewrite it, run this file with Python."""

import inspect
from pathlib import Path

from typer.main import get_command

from eigenfaces.cli.app import app

PAGE = Path(__file__).parents[2] / "docs/cli.md"
MARK = "<!-- The rest is generated: python tests/docs/test_cli_reference.py -->\n"


def row(parameter):
    if parameter.param_type_name == "argument":
        name = parameter.metavar
    else:
        name = " / ".join([*parameter.opts, *parameter.secondary_opts])
        if not parameter.is_flag:
            kind = parameter.type_descriptor
            plain = {int: "N", float: "NUMBER", Path: "PATH", str: "TEXT"}.get(kind.annotation)
            name += " " + (parameter.metavar or plain or "|".join(kind.choices))
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    shown = "" if default is None or isinstance(default, bool) else f"`{default}`"
    cells = [
        f"`{name}`",
        parameter.help.replace("*", r"\*"),
        shown,
        f"`{parameter.envvar}`" * bool(parameter.envvar),
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def reference():
    lines = ["", "## Reference"]
    for name, command in get_command(app).commands.items():
        lines += ["", f"### `eigenfaces {name}`", "", inspect.cleandoc(command.help), ""]
        lines += ["| Argument or option | Meaning | Default | Variable |", "|---|---|---|---|"]
        lines += map(row, command.params)
    return "\n".join(lines) + "\n"


def page():
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + reference()


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "Run: python tests/docs/test_cli_reference.py"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
