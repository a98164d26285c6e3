"""Trains on the bundled sample, serves it, and says what to try."""

import signal
import sys
from pathlib import Path

from eigenfaces.cli.info import describe_model
from eigenfaces.cli.output import own_command, say, shell_line
from eigenfaces.cli.serve import Host, Port
from eigenfaces.cli.train import train_on_sample

_SHOWN = ((7, 9), (21, 10))  # a person, and a picture of theirs that training leaves out


def demo(host: Host = None, port: Port = None) -> None:
    """Train on the bundled sample, serve it, and print what to try.

    Its model and gallery are its own, in a temporary folder that is removed when it stops.
    """
    from tempfile import TemporaryDirectory

    from eigenfaces.api.server import serve
    from eigenfaces.api.settings import load_settings
    from eigenfaces.engine import Engine
    from eigenfaces.gallery.location import default_gallery

    # People enrol their own faces in a demo, so the folder goes also when the terminal does.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))

    with TemporaryDirectory(prefix="eigenfaces-demo-") as temporary:
        folder = Path(temporary).absolute()
        model = folder / "model"
        gallery = default_gallery(model)
        settings = load_settings(model=model, gallery=gallery, host=host, port=port, samples=True)
        train_on_sample(model)
        with Engine.load(model, gallery) as engine:
            say(*describe_model(engine.info()))
        serve(settings, lambda url: _invite(url, folder, keyed=settings.api_key is not None))


def _invite(url: str, folder: Path, keyed: bool) -> None:
    from eigenfaces.datasets.sample import sample_picture

    first, second = pictures = [folder / f"s{person}-{picture}.png" for person, picture in _SHOWN]
    for path, shown in zip(pictures, _SHOWN, strict=True):
        path.write_bytes(sample_picture(*shown))

    def curl(picture: Path, route: str, *options: str | Path) -> str:
        key = ' -H "X-API-Key: $EIGENFACES_API_KEY"' if keyed else ""
        return f"  curl -sS{key} " + shell_line("--data-binary", f"@{picture}", url + route, *options)

    say(
        "",
        f"Ready. The playground is at {url}/ and the API's reference at {url}/docs",
        "Try these in another terminal. Training saw neither picture; each is named after its person.",
        "",
        curl(first, "/identify"),
        curl(second, "/identify"),
        curl(first, "/is-face"),
        curl(first, "/project?k=5"),
        curl(first, "/reconstruct?k=25", "-H", "Accept: image/png", "-o", folder / "rebuilt.png"),
        "",
        "Ctrl-C stops the demo and forgets whoever you enrolled. To train on your own pictures:",
        "  " + own_command("train", "FOLDER"),
    )
