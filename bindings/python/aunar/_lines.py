"""Files of JSON Lines, by path or as objects, as the functions that the core reads and writes with."""

import codecs
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeAlias

from ._errors import Error, InputOutputError
from ._paths import FilePath, system_name

Lines: TypeAlias = FilePath | IO[bytes] | IO[str] | io.IOBase
"""A file's path, or a file that is open, for text or for bytes."""


@contextmanager
def _opened(lines: Lines, mode: str, method: str) -> Iterator[Any]:
    """What a file object raises is its owner's, and passes as it is."""
    if hasattr(lines, method) and not isinstance(lines, os.PathLike):
        yield lines
        return
    if not isinstance(lines, str | os.PathLike):
        raise TypeError(f"JSON Lines need a path, or a file to {method}, not {type(lines).__name__}")
    try:
        with open(system_name(lines), mode) as file:
            yield file
    except Error:
        raise
    except OSError as error:
        raise InputOutputError(f"cannot {method} {os.fsdecode(lines)}: {error.strerror}") from error


@contextmanager
def reader(lines: Lines) -> Iterator[Callable[[int], bytes]]:
    with _opened(lines, "rb", "read") as file:

        def read(size: int) -> bytes:
            chunk: str | bytes | None = file.read(size)
            if chunk is None:
                raise InputOutputError("cannot read lines from a file that does not block")
            # The core refuses a surrogate, with the number of its line.
            return chunk.encode(errors="surrogatepass") if isinstance(chunk, str) else chunk

        yield read


@contextmanager
def writer(lines: Lines) -> Iterator[Callable[[bytes], None]]:
    with _opened(lines, "wb", "write") as file:
        is_text = hasattr(file, "encoding") or isinstance(file, codecs.StreamWriter)
        decoder = codecs.getincrementaldecoder("utf-8")()  # A chunk may end inside a character.

        def write(chunk: bytes) -> None:
            written = file.write(decoder.decode(chunk) if is_text else chunk)
            while isinstance(file, io.RawIOBase) and written != len(chunk):
                if written is None:
                    raise InputOutputError("cannot write lines to a file that does not block")
                written = file.write(chunk := chunk[written:])

        yield write
