"""Start the service: take the address, then run one worker in this process or several beside it."""

import errno
import ipaddress
import logging
import socket
from collections.abc import Callable

from eigenfaces.api.logs import configure_logging
from eigenfaces.api.settings import Settings
from eigenfaces.errors import ServeError

log = logging.getLogger(__name__)

BACKLOG = 2048


def serve(settings: Settings, on_ready: Callable[[str], None] | None = None) -> None:
    """Answer requests until SIGTERM or Ctrl-C. `on_ready` gets the base URL once every worker can answer."""
    configure_logging(settings)
    with _listen(settings) as listener:
        url = _url_of(listener)

        def announce() -> None:
            log.info("Serving %s at %s", settings.model, url)
            if on_ready:
                on_ready(url)

        # Imported here, so that a supervisor stays free of FastAPI, NumPy and OpenCV.
        if settings.workers == 1:
            from eigenfaces.api.worker import run_alone

            run_alone(settings, listener, announce)
        else:
            from eigenfaces.api.supervisor import supervise

            supervise(settings, listener, announce)
    log.info("Stopped")


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host.strip("[]"), settings.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise ServeError(
            f"Cannot find the host {host!r}. Give --host an address such as 127.0.0.1."
        ) from None
    family, *_, address = min(found, key=lambda entry: entry[0])  # IPv4, where a name has both
    if not (ipaddress.ip_address(address[0]).is_loopback or settings.api_key or settings.allow_keyless):
        raise ServeError(
            f"Listening on {host} would open the gallery to the network. Set EIGENFACES_API_KEY, "
            "or pass --allow-keyless if a gateway of your own checks the callers."
        )
    try:
        return socket.create_server(address[:2], family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ServeError(
                f"Port {port} is already in use on {host}. Stop what uses it, "
                "or choose another with --port or EIGENFACES_PORT."
            ) from None
        raise ServeError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
