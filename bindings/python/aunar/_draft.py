import dataclasses
import types
import typing
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar

from ._core import Transaction
from ._document import Document
from ._errors import WrongKindError

T = TypeVar("T")


def converted(hint: Any, value: Any, path: str) -> Any:
    """`value` with each map that `hint` takes for a dataclass made into one."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        others = [each for each in arguments if each is not types.NoneType]
        return converted(others[0], value, path) if len(others) == 1 and value is not None else value
    if origin is list and isinstance(value, list):
        return [converted(arguments[0], item, f"{path}/{index}") for index, item in enumerate(value)]
    if origin is dict and isinstance(value, dict):
        return {key: converted(arguments[1], item, f"{path}/{key}") for key, item in value.items()}
    if not (isinstance(hint, type) and dataclasses.is_dataclass(hint)):
        return value
    if not isinstance(value, dict):
        raise WrongKindError(f"'{path}' is no map, so it does not fit {hint.__name__}")
    hints = typing.get_type_hints(hint)
    names = [field.name for field in dataclasses.fields(hint) if field.init and field.name in value]
    members = {name: converted(hints[name], value[name], f"{path}/{name}") for name in names}
    try:
        return hint(**members)
    except TypeError as error:
        raise WrongKindError(f"'{path}' does not fit {hint.__name__}: {error}") from error


class Draft(Generic[T]):
    """A dataclass, loaded from a document to be edited and saved. It is in `value`.

    Saving writes only the fields that have changed. So it keeps the members that the class does not know, at any depth,
    and whatever peers have written since, and it settles no conflict in a field that it left alone.
    """

    def __init__(
        self, cls: type[T], document: Document, path: str = "", *, on_conflict: Literal["fail", "pick"] = "fail"
    ) -> None:
        """Raises as `to_json` does, and `WrongKindError` if what is there does not fit `cls`."""
        if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
            raise TypeError("a draft is of a dataclass")
        json, self._token = document._core.read_json(path, on_conflict)
        self.value: T = converted(cls, json, path)
        self._loaded = self._json()

    def save(self, tx: Transaction, *, keys: Sequence[str] = ()) -> None:
        """Writes what has changed since it was loaded or last saved."""
        tx.update_changes(self._token, self._loaded, self._json(), keys=keys)

    def _json(self) -> Any:
        return dataclasses.asdict(typing.cast(Any, self.value))
