"""Looks for content in files: in their bytes, and in every zstd frame that those hold, however deep."""

import base64
import ctypes
import json
import random

from wire import ZSTD

MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD.ZSTD_findFrameCompressedSize.restype = ZSTD.ZSTD_decompress.restype = ctypes.c_ssize_t


def layers(content):
    yield content
    at = content.find(MAGIC)
    while at >= 0:
        rest = content[at : at + (1 << 22)]
        size = ZSTD.ZSTD_findFrameCompressedSize(rest, ctypes.c_size_t(len(rest)))
        plain = ctypes.create_string_buffer(1 << 22)
        if (
            size > 0
            and (made := ZSTD.ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), rest, ctypes.c_size_t(size))) > 0
        ):
            yield from layers(plain[:made])
        at = content.find(MAGIC, at + 1)


class Secret:
    """A typed value with bytes that do not compress, and a text that does."""

    def __init__(self, seed, size=2000):
        source = random.Random(seed)
        self.raw, self.word = source.randbytes(size), source.randbytes(8).hex()
        self.json = json.dumps({"raw": {"$bytes": base64.b64encode(self.raw).decode()}, "text": self.word * 50})
        self.pieces = [self.word.encode(), *(self.raw[at : at + 12] for at in range(0, size - 12, size // 40))]

    def found_in(self, folder):
        """The names of the files under `folder` that have any of it."""
        files = (path for path in folder.rglob("*") if path.is_file())
        return {
            str(path.relative_to(folder))
            for path in files
            if any(piece in layer for layer in layers(path.read_bytes()) for piece in self.pieces)
        }
