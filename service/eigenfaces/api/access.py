"""Who may ask: the key where there is one, and otherwise only programs and the service's own pages."""

import hmac
import ipaddress
import re
from functools import lru_cache

from eigenfaces.api.settings import Settings
from eigenfaces.errors import ForbiddenError, UnauthorizedError

PUBLIC_PATHS = frozenset({"/", "/health", "/ready", "/docs", "/openapi.json"})
PUBLIC_FOLDERS = ("/static/", "/docs/")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:/@\[\]]+?)\.?)(?::\d*)?")


class Access:
    def __init__(self, settings: Settings) -> None:
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None
        self._hosts = settings.allowed_hosts
        # A page that gets its own name to resolve here still lacks the key, so with one any name will do.
        self._any_host = "*" in self._hosts or (self._key is not None and not self._hosts)

    def check(self, path: str, headers: dict[bytes, bytes]) -> None:
        host = headers.get(b"host", b"localhost")  # HTTP/1.0 may leave it out; a browser never does
        if not (self._any_host or _is_allowed(host, self._hosts)):
            raise ForbiddenError(
                f"This service does not go by the name {host[:100].decode('latin-1')!r}. "
                "Add the name to --allowed-hosts or EIGENFACES_ALLOWED_HOSTS."
            )
        if self._key is None:
            if _is_from_another_origin(host, headers) and not is_public(path):
                raise ForbiddenError(
                    "A web page from another origin may not use a service that has no key. "
                    "Call the service from a program, or from its own page at /."
                )
        elif not _has_key(self._key, headers) and not is_public(path):
            raise UnauthorizedError(
                "The key is missing or wrong. Send it as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'."
            )


def is_public(path: str) -> bool:
    return path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDERS)


@lru_cache(maxsize=32)
def _is_allowed(host: bytes, allowed: tuple[str, ...]) -> bool:
    """Guards against DNS rebinding, which needs a name that the page's owner controls: an address is safe."""
    text = host.decode("latin-1").lower()
    if not (parts := _HOST.fullmatch(text)):
        return False
    name = parts[1] or parts[2]
    if name == "localhost" or name in allowed or text in allowed:
        return True
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _is_from_another_origin(host: bytes, headers: dict[bytes, bytes]) -> bool:
    # Sec-Fetch-Site also covers <img> and the like, which send no Origin, and it stays right behind a
    # gateway that rewrites Host. Browsers send it only to HTTPS and to loopback.
    site = headers.get(b"sec-fetch-site")
    if site is not None:
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2].lower() != host.lower()


def _has_key(key: bytes, headers: dict[bytes, bytes]) -> bool:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    bearer = token.strip() if scheme.lower() == b"bearer" else b""
    return hmac.compare_digest(bearer, key) or hmac.compare_digest(headers.get(b"x-api-key", b""), key)
