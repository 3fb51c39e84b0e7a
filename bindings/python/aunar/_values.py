"""What reads and events give."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from ._core import Token

Json: TypeAlias = Any
"""None, a bool, an int of up to 64 bits, a finite float, a str, bytes, or a list, tuple or dict of those."""


@dataclass(frozen=True, slots=True)
class Value:
    """One of the things at a path, with who wrote the value or created the container."""

    kind: Literal["value", "latest", "counter", "set", "text", "list", "map"]
    json: Json
    writers: list[int]


class Reading(NamedTuple):
    """The values at a path, and a token for writing back over just those."""

    values: list[Value]
    token: Token


@dataclass(frozen=True, slots=True)
class Conflict:
    """Different `values` were written to one path, or a container was `removed` while someone wrote inside it."""

    path: str
    kind: Literal["values", "removed", "overlap"]
    values: list[Json]
    """Each side, or the remains."""


@dataclass(frozen=True, slots=True)
class Event:
    """All that one transaction or merge did at and under a subscription's path."""

    origin: Literal["local", "remote"]
    edits: list[dict[str, Json]]
    """Operations that `Transaction.patch` takes."""
    opened: list[Conflict]
    closed: list[Conflict]


@dataclass(frozen=True, slots=True)
class Position:
    """Where a cursor stands now."""

    path: str
    index: int


def conflicts_of(shapes: list[dict[str, Any]]) -> list[Conflict]:
    return [Conflict(**shape) for shape in shapes]


def event_of(shape: dict[str, Any]) -> Event:
    return Event(shape["origin"], shape["edits"], conflicts_of(shape["opened"]), conflicts_of(shape["closed"]))
