"""A call to the service without its input and output, so that one description serves both clients."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import httpx

from eigenfaces.client.replies import answer_of, fields_of

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, Any] = field(default_factory=dict)  # None leaves a parameter out
    content: bytes | None = None
    json: object = None
    files: list[tuple[str, tuple[str, bytes]]] | None = None  # field, file name and content

    def build(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        return http.build_request(
            self.method,
            self.path,
            params={name: value for name, value in self.query.items() if value is not None},
            headers=None if self.content is None else {"Content-Type": "application/octet-stream"},
            content=self.content,
            json=self.json,
            files=self.files,
        )


# Yields each request, is sent its response or thrown its error, and returns the answer.
Exchange: TypeAlias = Generator[Request, httpx.Response, T]


def ask(shape: type[T], request: Request) -> Exchange[T]:
    return answer_of(shape, fields_of((yield request)))
