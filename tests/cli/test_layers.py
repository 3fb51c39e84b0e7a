"""Each folder includes only what docs/architecture.md lets it."""

import re
import unittest

from support import ROOT

TABLE = re.findall(r"(?m)^\| `(\w+)` \|.*\| `aunar::(\w+)` \|$", (ROOT / "docs/architecture.md").read_text("utf-8"))
LAYERS = [layer for layer, _ in TABLE]
# Whatever reaches files, sockets or threads.
OUTSIDE = r"filesystem|[fi]o?stream|thread|future|mutex|condition_variable|unistd\.h|(sys|boost/asio|openssl)/.*"


def includes(folder):
    """Each (file, header) under `folder`. A header of the project's is a path from the root."""
    for file in sorted((ROOT / folder).rglob("*.[ch]pp")):
        for header in re.findall(r'(?m)^\s*#\s*include\s*[<"](.+?)[>"]', file.read_text(encoding="utf-8")):
            places = [base / header for base in [file.parent, ROOT / "include", ROOT / "src", ROOT / "cli"]]
            own = next((place.resolve().relative_to(ROOT) for place in places if place.is_file()), None)
            yield str(file.relative_to(ROOT)), str(own or header)


def rank(path):
    """The headers beside the layers come before them all, but for the one that includes everything."""
    if path == "include/aunar/aunar.hpp":
        return len(LAYERS)
    layer = re.match(r"(?:include/aunar|src)/(\w+)/", path)
    return LAYERS.index(layer[1]) if layer else -1


class Layers(unittest.TestCase):
    def assert_none(self, folder, is_wrong):
        pairs = list(includes(folder))
        self.assertGreater(len(pairs), 20)
        self.assertEqual([pair for pair in pairs if is_wrong(*pair)], [])

    def test_the_table_has_every_folder_under_its_library(self):
        for root in ["src", "include/aunar"]:
            self.assertLessEqual({folder.name for folder in (ROOT / root).iterdir() if folder.is_dir()}, set(LAYERS))
        scripts = "".join(file.read_text() for file in ROOT.glob("cmake/*.cmake"))
        built = [line.split() for line in re.findall(r"(?m)^aunar_library\((.*)\)", scripts)]
        self.assertEqual({(layer, name) for name, *layers in built for layer in layers}, set(TABLE))

    def test_the_core_does_no_io_and_starts_no_thread(self):
        def is_wrong(file, header):
            return rank(file) < LAYERS.index("sim") and re.fullmatch(OUTSIDE, header)

        for folder in ["include", "src"]:
            self.assert_none(folder, is_wrong)

    def test_a_layer_includes_only_those_before_it(self):
        for folder in ["include", "src"]:
            self.assert_none(folder, lambda file, header: rank(header) > rank(file))

    def test_public_headers_expose_only_the_standard_library_and_json(self):
        self.assert_none("include", lambda _, header: not re.fullmatch(r"\w+|(include/aunar|nlohmann)/.*", header))

    def test_the_command_line_and_the_bindings_use_only_public_headers(self):
        for folder in ["cli", "bindings"]:
            self.assert_none(folder, lambda _, header: header.startswith("src/"))
