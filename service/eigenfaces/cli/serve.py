"""Every setting of the service as an option. One that is left out is `api/settings.py`'s to decide."""

from typing import Annotated, Any

from typer import Context, Option

from eigenfaces.cli.options import DEFAULT_MODEL, Gallery, Model, PictureLimits
from eigenfaces.core.limits import DEFAULT_LIMITS


def _setting(name: str, help: str, default: object = False, *flags: str, metavar: str | None = None) -> Any:
    shown = default is not False and str(default)
    return Option(*flags, envvar=f"EIGENFACES_{name.upper()}", help=help, show_default=shown, metavar=metavar)


Host = Annotated[
    str | None,
    _setting("host", "Where to listen. Beyond loopback it needs EIGENFACES_API_KEY.", "127.0.0.1"),
]
Port = Annotated[int | None, _setting("port", "0 takes any free port.", 8000)]


def serve(
    context: Context,
    limits: PictureLimits,
    model: Model = DEFAULT_MODEL,
    gallery: Gallery = None,
    host: Host = None,
    port: Port = None,
    workers: Annotated[
        int | None, _setting("workers", "Processes; they share the model's memory.", 1)
    ] = None,
    threads: Annotated[
        int | None, _setting("threads", "Threads a worker, for each size of picture.", 1)
    ] = None,
    allow_keyless: Annotated[
        bool | None,
        _setting(
            "allow_keyless",
            "Listen beyond loopback without a key, behind a gateway that checks callers.",
            False,
            "--allow-keyless",
        ),
    ] = None,
    allowed_hosts: Annotated[
        str | None,
        _setting("allowed_hosts", "Host names that the service goes by, with commas.", metavar="NAMES"),
    ] = None,
    max_queue: Annotated[
        int | None, _setting("max_queue", "Requests that may wait in a queue; more get 429.", 128)
    ] = None,
    max_queue_bytes: Annotated[
        int | None, _setting("max_queue_bytes", "Bytes of requests that a worker holds at once.", 256 * 2**20)
    ] = None,
    max_batch: Annotated[
        int | None, _setting("max_batch", "Pictures in one batch.", DEFAULT_LIMITS.max_batch)
    ] = None,
    body_timeout: Annotated[
        float | None,
        _setting("body_timeout", "Seconds to send a request's body.", DEFAULT_LIMITS.body_timeout),
    ] = None,
    shutdown_timeout: Annotated[
        int | None, _setting("shutdown_timeout", "Seconds to finish what is in flight on SIGTERM.", 30)
    ] = None,
    json_logs: Annotated[
        bool | None, _setting("json_logs", "Log a JSON object a line.", False, "--json-logs")
    ] = None,
    access_log: Annotated[bool | None, _setting("access_log", "Log every request.", "access-log")] = None,
) -> None:
    """Serve a model over HTTP.

    The key is EIGENFACES_API_KEY. It has no option, since a command line is visible to other users.
    """
    from eigenfaces.api import server
    from eigenfaces.api.settings import load_settings

    server.serve(load_settings(**context.params))  # each option above has its setting's name
