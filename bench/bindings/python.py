"""Overwrite and typing in Python: python.py SYSTEM-WORKLOAD SCALE [TRACE]. Each edit is a transaction of its own."""

import gzip
import json
import os
import random
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import aunar

Writes = list[tuple[str, str]]
Edits = list[tuple[int, int, str]]


class Aunar:
    def __init__(self) -> None:
        self.document = aunar.Document()
        self.map, self.text = self.document.handle(""), self.document.handle("/text")

    def overwrite(self, writes: Writes) -> None:
        for key, value in writes:
            self.map.set(key, value)

    def type(self, edits: Edits) -> None:
        for at, deleted, text in edits:
            self.text.splice(at, deleted, text)

    def content(self) -> tuple[Any, Any, bytes]:
        """The map, the text, and the saved state."""
        whole = self.document.to_json()
        return whole, whole.get("text"), self.document.save()


class Pycrdt:
    def __init__(self) -> None:
        pycrdt = import_module("pycrdt")
        self.document = pycrdt.Doc()
        self.map = self.document.get("map", type=pycrdt.Map)
        self.text = self.document.get("text", type=pycrdt.Text)

    def overwrite(self, writes: Writes) -> None:
        for key, value in writes:
            self.map[key] = value

    def type(self, edits: Edits) -> None:
        for at, deleted, text in edits:
            with self.document.transaction():
                if deleted:
                    del self.text[at : at + deleted]
                if text:
                    self.text.insert(at, text)

    def content(self) -> tuple[Any, Any, bytes]:
        return self.map.to_py(), str(self.text), self.document.get_update()


class Loro:
    def __init__(self) -> None:
        self.loro = import_module("loro")
        self.document = self.loro.LoroDoc()
        self.map, self.text = self.document.get_map("map"), self.document.get_text("text")

    def overwrite(self, writes: Writes) -> None:
        for key, value in writes:
            self.map.insert(key, value)
            self.document.commit()

    def type(self, edits: Edits) -> None:
        for at, deleted, text in edits:
            if deleted:
                self.text.delete(at, deleted)
            if text:
                self.text.insert(at, text)
            self.document.commit()

    def content(self) -> tuple[Any, Any, bytes]:
        return self.map.get_deep_value(), self.text.to_string(), self.document.export(self.loro.ExportMode.Snapshot())


def report(measure: str, value: float) -> None:
    print(json.dumps({"measure": measure, "value": value}), flush=True)


def main() -> None:
    name, workload = sys.argv[1].split("-")
    systems: dict[str, type[Aunar | Pycrdt | Loro]] = {"aunar": Aunar, "pycrdt": Pycrdt, "loro": Loro}
    system = systems[name]()
    if workload == "overwrite":
        pick = random.Random(1).randrange
        writes = [(f"key{pick(1000)}", f"value-{n}") for n in range(200_000 * int(sys.argv[2]))]
        start = time.process_time()
        system.overwrite(writes)
    else:
        file = Path(os.environ["AUNAR_TEST_DATA"], f"traces/{sys.argv[3]}.json.gz")
        trace = json.loads(gzip.decompress(file.read_bytes()))
        edits = [patch for step in trace["txns"] for patch in step["patches"]]
        start = time.process_time()
        system.type(edits)
    report("write_seconds", time.process_time() - start)
    values, text, saved = system.content()
    if not (values == dict(writes) if workload == "overwrite" else text == trace["endContent"]):
        sys.exit("the content is wrong")
    report("saved_bytes", len(saved))


if __name__ == "__main__":
    main()
