"""Each folder includes only what it may."""

import re
import unittest

from support import ROOT

LAYERS = ["codec", "lattice", "causal", "types", "sequence", "document", "sync", "sim", "store", "net"]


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

    def test_a_layer_includes_only_those_before_it(self):
        for folder in ["include", "src"]:
            self.assert_none(folder, lambda file, header: rank(header) > rank(file))

    def test_public_headers_expose_only_the_standard_library_and_json(self):
        self.assert_none("include", lambda _, header: not re.fullmatch(r"\w+|(include/aunar|nlohmann)/.*", header))

    def test_the_command_line_uses_only_public_headers(self):
        self.assert_none("cli", lambda _, header: header.startswith("src/"))
