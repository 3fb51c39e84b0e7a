"""The public JSON and JSON Patch test suites, each case through a store."""

import json

from support import DATA, CliTest, required


class JsonTestSuite(CliTest):
    def cases(self, prefix, at_least):
        files = sorted(required(DATA / "json-test-suite").glob(f"{prefix}_*.json"))
        self.assertGreaterEqual(len(files), at_least)
        return files

    def assert_read_as_python_does(self, file):
        self.assert_reads("a.db", json.loads(file.read_bytes()), "--doc", file.name)

    def test_valid_files_are_read(self):
        self.init("a.db")
        for file in self.cases("y", 95):
            with self.subTest(file.name):
                self.aunar("import", "a.db", file, "--doc", file.name)
                self.assert_read_as_python_does(file)

    def test_invalid_files_are_refused(self):
        self.init("a.db")
        for file in self.cases("n", 185):
            with self.subTest(file.name):
                self.refused(1, r"line \d+, column \d+: \w", "import", "a.db", file)

    def test_doubtful_files_are_refused_or_read_rightly(self):
        self.init("a.db")
        for file in self.cases("i", 35):
            with self.subTest(file.name):
                if self.attempt("import", "a.db", file, "--doc", file.name).returncode == 0:
                    self.assert_read_as_python_does(file)
                else:
                    self.refused(1, r"line \d+, column \d+: \w", "import", "a.db", file)


class JsonPatchTests(CliTest):
    def test_every_record(self):
        folder = required(DATA / "json-patch-tests")
        records = [
            record for name in ["tests", "spec_tests"] for record in json.loads((folder / f"{name}.json").read_bytes())
        ]
        records = [record for record in records if not record.get("disabled")]
        self.assertGreater(len(records), 100)
        for index, record in enumerate(records):
            with self.subTest(record.get("comment", index), patch=record["patch"]):
                store = self.init(f"{index}.db", record["doc"])
                done = self.attempt("patch", store, "-", stdin=json.dumps(record["patch"]))
                self.assertIn(done.returncode, [1, 3] if "error" in record else [0], done.stderr)
                self.assert_reads(store, record.get("expected", record["doc"]))
