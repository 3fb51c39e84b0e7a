"""A class for each of Aunar's error codes, which is also the built-in error that fits it."""

from typing import ClassVar


class Error(Exception):
    """The call that raised this has changed nothing. Later releases may add subclasses."""

    code: ClassVar[str]

    def __str__(self) -> str:
        return Exception.__str__(self)  # A `KeyError` would put it in quotes.


class InvalidInputError(Error, ValueError):
    """A value that cannot be stored, a bad pointer, a position out of range, a failed `test`."""

    code = "invalid_input"


class NotFoundError(Error, KeyError):
    """Nothing is at that path."""

    code = "not_found"


class WrongKindError(Error, TypeError):
    """The edit or the type does not fit what is there."""

    code = "wrong_kind"


class ConflictError(Error):
    """One value was asked for where there are several."""

    code = "conflict"


class LimitError(Error, ValueError):
    """A limit of size, nesting or range was passed."""

    code = "limit"


class DamagedError(Error, ValueError):
    """Bytes were cut or altered, or are not Aunar's."""

    code = "damaged"


class NewerFormatError(Error):
    """A later release wrote this."""

    code = "newer_format"


class MissingBaseError(Error):
    """These changes follow others that have not been merged."""

    code = "missing_base"


class DivergedError(Error):
    """Two histories used one dot for different facts."""

    code = "diverged"


class MisuseError(Error, RuntimeError):
    """The call is not allowed at this moment, as on something that is closed."""

    code = "misuse"


class InputOutputError(Error, OSError):
    """The disk or the network failed."""

    code = "io"


class DeniedError(Error, PermissionError):
    """A token, key or certificate was refused."""

    code = "denied"


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def error_of(shape: dict[str, str]) -> Error:
    return _BY_CODE[shape["code"]](shape["message"])
