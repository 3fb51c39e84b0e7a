"""Each folder includes only what docs/architecture.md lets it."""

import re
import unittest

from support import ROOT

TABLE = re.findall(r"(?m)^\| `(\w+)` \|.*\| `aunar::(\w+)` \|$", (ROOT / "docs/architecture.md").read_text("utf-8"))
LAYERS = [layer for layer, _ in TABLE]
# Whatever reaches files, sockets or threads.
OUTSIDE = r"filesystem|[fi]o?stream|thread|future|mutex|condition_variable|unistd\.h|(sys|boost/asio|openssl)/.*"
# Whatever is not standard C++, and is not a library's.
SYSTEM = r"(unistd|fcntl|pthread|signal|poll|dirent|termios)\.h|csignal|(sys|arpa|netinet)/.*"
ROOMS = re.findall(r"(?m)^\| `(\w+/\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8"))


def includes(folder):
    """Each (file, header) under `folder`. A header of the project's is a path from the root."""
    for file in sorted((ROOT / folder).rglob("*.[ch]pp")):
        for header in re.findall(r'(?m)^\s*#\s*include\s*[<"](.+?)[>"]', file.read_text(encoding="utf-8")):
            places = [base / header for base in [file.parent, ROOT / "include", ROOT / "src", ROOT / "cli", ROOT]]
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
            in_core = rank(file) < LAYERS.index("sim") and not file.startswith("src/platform/")
            return in_core and (re.fullmatch(OUTSIDE, header) or re.fullmatch(r"src/platform/(?!process).*", header))

        for folder in ["include", "src"]:
            self.assert_none(folder, is_wrong)

    def test_a_layer_includes_only_those_before_it(self):
        for folder in ["include", "src"]:
            self.assert_none(folder, lambda file, header: rank(header) > rank(file))

    def test_the_table_has_every_room(self):
        rooms = [str(folder.relative_to(ROOT / "src")) for folder in ROOT.glob("src/*/*") if folder.is_dir()]
        self.assertCountEqual(rooms, ROOMS)

    def test_a_room_includes_only_those_of_its_layer_before_it(self):
        def room(path):
            return "/".join(path.split("/")[1:3])

        def is_wrong(file, header):
            own, other = room(file), room(header)
            return {own, other} <= set(ROOMS) and rank(file) == rank(header) and ROOMS.index(other) > ROOMS.index(own)

        self.assert_none("src", is_wrong)

    def test_only_the_platform_calls_the_system(self):
        def is_wrong(file, header):
            return re.fullmatch(SYSTEM, header) and not file.startswith(("src/platform/", "bindings/js/"))

        for folder in ["include", "src", "cli", "models", "bindings"]:
            self.assert_none(folder, is_wrong)

    def test_the_models_share_no_code_with_what_they_check(self):
        self.assert_none("models", lambda _, header: header.startswith("src/") and "invariants" not in header)

    def test_no_folder_holds_more_than_thirty_files(self):
        for top in ["include", "src", "cli", "models", "bindings", "bench", "fuzz", "tests"]:
            for folder in [ROOT / top, *(ROOT / top).rglob("*/")]:
                files = [file for file in folder.glob("*") if file.suffix in {".cpp", ".hpp", ".py"}]
                self.assertLessEqual(len(files), 30, folder)

    def test_public_headers_expose_only_the_standard_library_and_json(self):
        self.assert_none("include", lambda _, header: not re.fullmatch(r"\w+|(include/aunar|nlohmann)/.*", header))

    def test_the_command_line_and_the_bindings_use_only_public_headers_and_the_platform(self):
        for folder in ["cli", "bindings"]:
            self.assert_none(
                folder, lambda _, header: header.startswith("src/") and not header.startswith("src/platform/")
            )
