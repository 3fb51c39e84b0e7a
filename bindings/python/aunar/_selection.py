from collections.abc import Iterable
from typing import Any, TypedDict


class Selection(TypedDict, total=False):
    """Chooses documents by name: with neither option, all of them. One that is None is as one left out."""

    documents: Iterable[str] | None
    """Only these, of which there must be one at least."""
    prefix: str | None
    """Only those whose names start with this."""


class QueryOptions(Selection, total=False):
    sort: str | None
    """The path to sort by. With none, and among equals, the order is by name."""
    descending: bool | None
    limit: int | None


def listed(names: Any) -> Any:
    """A `str` stays as it is, for the core to refuse."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else names


def given_options(options: Any, kind: type, owner: str) -> dict[str, Any]:
    """The keyword arguments of a `TypedDict`'s `kind` that are not None, as the core takes them."""
    if unknown := options.keys() - kind.__annotations__:
        raise TypeError(f"{owner} has no option {min(unknown)!r}")
    given = {name: value for name, value in options.items() if value is not None}
    if "documents" in given:
        given["documents"] = listed(given["documents"])
    return given


def chosen(selection: Selection) -> dict[str, Any]:
    return given_options(selection, Selection, "a selection")
