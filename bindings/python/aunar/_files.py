from collections.abc import Sequence
from typing import NamedTuple

from . import _core


class MergedFile(NamedTuple):
    """Each conflict stands in `text` between git's markers. Taking either side of every one leaves valid JSON."""

    text: bytes
    conflicts: int


def merge_file(base: bytes, ours: bytes, theirs: bytes, *, keys: Sequence[str] = ()) -> MergedFile:
    """Merges two edits of a JSON file's bytes. Key order, layout, spelling and comments stay.

    A blank `base` means that both sides added the file. `keys` say which record of an array is which.
    """
    return MergedFile(*_core.merge_file(base, ours, theirs, keys))
