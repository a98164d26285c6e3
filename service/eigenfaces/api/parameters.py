"""Check an endpoint's path and query parameters with one validator, compiled from its signature."""

import inspect
import reprlib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import ErrorDetails

from eigenfaces.api.forms import Form
from eigenfaces.errors import InvalidInputError


class Parameters:
    def __init__(self, endpoint: Callable[..., Any], names: Sequence[str]) -> None:
        self._declared = {name: inspect.signature(endpoint).parameters[name] for name in names}
        # Callers send the same few queries again and again.
        self._of_query = lru_cache(maxsize=32)(self._check)

    def read(self, query: bytes, path: dict[str, str] | None, form: Form) -> dict[str, Any]:
        # People also put options beside the picture (-F k=10). To ignore those would be to answer wrongly.
        if not path and self._declared.keys().isdisjoint(form.fields):
            return self._of_query(query).copy()
        beside = {name: _only(values) for name, values in form.fields.items() if name in self._declared}
        return self._check(query, beside, path)

    def _check(
        self, query: bytes, beside: dict[str, Any] | None = None, path: dict[str, str] | None = None
    ) -> dict[str, Any]:
        try:
            asked = dict(parse_qsl(query.decode(), keep_blank_values=True, errors="strict"))
            return vars(self._model.model_validate((beside or {}) | asked | (path or {})))
        except UnicodeDecodeError:
            raise InvalidInputError("The query is not UTF-8. Percent-encode its values as UTF-8.") from None
        except ValidationError as error:
            raise InvalidInputError(" ".join(map(_in_words, error.errors()))) from None

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: (each.annotation, ... if each.default is each.empty else each.default)
            for name, each in self._declared.items()
        }
        return create_model("Parameters", **fields)


def _only(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _in_words(fault: ErrorDetails) -> str:
    name = fault["loc"][0]
    if fault["type"] == "missing":
        return f"The parameter '{name}' is missing. Add ?{name}=… to the URL."
    return f"{fault['msg'].replace('Input', repr(name), 1)}, but got {reprlib.repr(fault['input'])}."
