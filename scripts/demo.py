"""The story that scripts/demo tells: demo.py AUNAR [FILE.json]. Every command that it shows is really run."""

import itertools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SAMPLE = """{
  // Comments, order and layout are yours.
  "title": "Walk to Santiago",
  "meet": "Sarria",
  "packing": ["boots", "map"],
  "km": 115.0
}
"""
WIDEST_LINE = 200


class Terminal:
    """Runs the command line in one folder."""

    def __init__(self, program: str, folder: str) -> None:
        self.program = str(Path(shutil.which(program) or program).resolve())
        self.folder = folder

    def show(self, *words: str) -> None:
        print(f"$ aunar {shlex.join(words)}", flush=True)
        subprocess.run([self.program, *words], cwd=self.folder, check=True)

    def read(self, *words: str) -> bytes:
        return subprocess.run([self.program, *words], cwd=self.folder, check=True, stdout=subprocess.PIPE).stdout


def leaves(value: object, path: str = "") -> Iterator[str]:
    """The pointers of the values that hold no others, as far as they can be typed in a command."""
    if isinstance(value, list):
        children = {str(index): child for index, child in enumerate(value)}
    elif isinstance(value, dict):
        children = {key: child for key, child in value.items() if key.isprintable() and len(key) < 200}
    else:
        children = {}
    if not children:
        yield path
    for key, child in children.items():
        yield from leaves(child, path + "/" + key.replace("~", "~0").replace("/", "~1"))


def show_changes(before: bytes, after: Path) -> None:
    compared = subprocess.run(["diff", "-U3", "-", after], input=before, stdout=subprocess.PIPE, check=False)
    for line in compared.stdout.decode().splitlines()[2:]:
        print(line if len(line) <= WIDEST_LINE else line[:WIDEST_LINE] + "…")


def tell(terminal: Terminal, file: Path) -> None:
    original = file.read_bytes()
    print("\n# A laptop and a phone start from the same JSON.")
    terminal.show("init", "laptop.db")
    terminal.show("track", "laptop.db", file.name)
    terminal.show("init", "phone.db")
    terminal.show("sync", "laptop.db", "phone.db")
    contested, *others = itertools.islice(leaves(json.loads(terminal.read("get", "phone.db"))), 3)

    print("\n# Each is edited offline. One place is changed on both.")
    for device, path in zip(("laptop", "phone"), others, strict=False):
        terminal.show("set", f"{device}.db", path, f"only the {device} changed this")
    for device in ("laptop", "phone"):
        terminal.show("set", f"{device}.db", contested, f"what the {device} says")

    print("\n# They meet, and only the changes travel. Nothing is lost: the place with two values keeps both.")
    terminal.show("sync", "laptop.db", "phone.db")
    for device, path in zip(("phone", "laptop"), others, strict=False):
        terminal.show("get", f"{device}.db", path)
    terminal.show("conflicts", "phone.db")

    print("\n# Someone settles it on the phone, and the laptop hears of it.")
    terminal.show("resolve", "phone.db", contested, "--keep", "1")
    terminal.show("sync", "laptop.db", "phone.db")
    terminal.show("get", "laptop.db", contested)

    if terminal.read("get", "laptop.db") != terminal.read("get", "phone.db") or terminal.read("conflicts", "laptop.db"):
        sys.exit("demo: the two stores should now read the same, with no conflict, and they do not")
    print("\n# Both stores now read the same. In the file, only the merged values change.")
    terminal.show("track", "laptop.db", file.name)
    show_changes(original, file)
    print(f"\n# To go on by yourself: {shlex.quote(terminal.program)} --help")


def main(program: str, file: str | None = None) -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"copy-of-{Path(file).name}" if file else "trip.json")
        copy.write_bytes(Path(file).read_bytes() if file else SAMPLE.encode())
        if file is None:
            print(f"\n$ cat trip.json\n{SAMPLE}", end="")
        try:
            tell(Terminal(program, folder), copy)
        except subprocess.CalledProcessError:
            return 1  # The command has said why.
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
