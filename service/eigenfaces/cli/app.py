"""The list of commands. Each imports what is heavy only when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

from eigenfaces.cli import bootstrap, demo, evaluate, gallery, info, pictures, report, serve, train
from eigenfaces.cli.failures import closed_pipe_as_error
from eigenfaces.cli.groups import with_groups
from eigenfaces.cli.output import say

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@closed_pipe_as_error()
def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"eigenfaces {version('eigenfaces')}")
        raise typer.Exit


@app.callback()
def _eigenfaces(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Face analysis that you train on your own pictures. To see it work, run: eigenfaces demo"""


for command in (
    demo.demo,
    train.train,
    serve.serve,
    pictures.identify,
    pictures.verify,
    pictures.project,
    pictures.reconstruct,
    pictures.is_face,
    gallery.enroll,
    gallery.backup,
    gallery.restore,
    evaluate.evaluate,
    report.report,
    info.info,
    bootstrap.bootstrap,
):
    app.command()(closed_pipe_as_error()(with_groups(command)))
