"""Lets several commands share a set of options that is declared once.

A group is a function whose parameters are Typer options. A command, or another group, takes what that
function returns through a parameter annotated `Annotated[Result, OptionGroup(function)]`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


@dataclass(frozen=True)
class OptionGroup:
    build: Callable[..., Any]


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The same command as Typer needs it: its own parameters, then those of its groups."""
    options = _options_of(command)

    @wraps(command)
    def expanded(**values: Any) -> Any:
        return _call(command, values)

    expanded.__signature__ = Signature(list(options.values()))  # type: ignore[attr-defined]
    expanded.__annotations__ = {name: option.annotation for name, option in options.items()}
    return expanded


def _group_of(parameter: Parameter) -> OptionGroup | None:
    marks = getattr(parameter.annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, OptionGroup)), None)


def _options_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    own, shared = {}, {}
    for name, parameter in signature(function).parameters.items():
        if group := _group_of(parameter):
            shared.update(_options_of(group.build))
        else:
            own[name] = parameter.replace(kind=Parameter.KEYWORD_ONLY)
    return own | shared


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {}
    for name, parameter in signature(function).parameters.items():
        group = _group_of(parameter)
        arguments[name] = _call(group.build, values) if group else values[name]
    return function(**arguments)
