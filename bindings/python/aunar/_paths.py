import os

from ._errors import InvalidInputError

FilePath = str | os.PathLike[str]


def system_name(path: FilePath) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise InvalidInputError("a file's name cannot hold a NUL")
    return name
