"""`aunar merge-file`, alone and as git's driver."""

import json
import os
import resource
import subprocess

from support import AUNAR, CliTest, canonical
from test_real_merges import merges

ABSENT = object()


def three_way(base, ours, theirs):
    """By keys alone, as a person would check it. Raises ValueError where that does not tell."""
    if ours == theirs or base == theirs:
        return ours
    if base == ours:
        return theirs
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        raise ValueError
    sides = [base if isinstance(base, dict) else {}, ours, theirs]
    members = {key: three_way(*(side.get(key, ABSENT) for side in sides)) for key in ours | theirs}
    return {key: value for key, value in members.items() if value is not ABSENT}


class MergeFile(CliTest):
    def sides(self, base, ours, theirs):
        return [self.write("base", base), self.write("ours", ours), self.write("theirs", theirs)]

    def test_real_merges_come_out_as_they_were_committed(self):
        cases, checked = merges(), 0
        self.assertGreater(len(cases), 40)
        for case in cases:
            done = self.attempt("merge-file", *self.sides(case["base"], case["ours"], case["theirs"]))
            text = (self.folder / "ours").read_bytes().decode()
            if case["git"] == "same":
                self.assertTrue((done.returncode, text) == (0, case["merged"]), case["name"])
                continue
            try:
                expected = three_way(*(json.loads(case[side].lstrip("\ufeff")) for side in ["base", "ours", "theirs"]))
            except ValueError:
                continue
            checked += 1
            self.assertEqual(done.returncode, 0, case["name"])
            self.assertTrue(canonical(json.loads(text.lstrip("\ufeff"))) == canonical(expected), case["name"])
        self.assertGreater(checked, 1)

    def test_it_writes_over_ours_through_a_link_and_keeps_its_permissions(self):
        self.sides('{"a": 1, "b": 1}', '{"a": 2, "b": 1}', '{"a": 1, "b": 2}')
        (self.folder / "link").symlink_to("ours")
        (self.folder / "ours").chmod(0o640)
        before = self.files()
        self.assertEqual(self.aunar("merge-file", "base", "link", "theirs", "--stdout"), '{"a": 2, "b": 2}')
        self.assertEqual(self.files(), before)
        self.assertEqual(self.aunar("merge-file", "base", "link", "theirs"), "")
        self.assertEqual((self.folder / "ours").read_text(), '{"a": 2, "b": 2}')
        self.assertEqual((self.folder / "ours").stat().st_mode & 0o777, 0o640)
        self.assertTrue((self.folder / "link").is_symlink())

    def test_bad_input_is_named_and_changes_nothing(self):
        for content, cause in [
            ('{"a": tru}', "line 1, column 10: this is not JSON"),
            ('{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> x\n}', "line 2, column 1: this conflict marker"),
            (b"\x89PNG\r\n\x1a\n\0\0", "line 3, column 1: a NUL byte"),
            ("{}".encode("utf-16"), "line 1, column 1: this looks like UTF-16"),
            (b'"caf\xe9"', "line 1, column .: this is not UTF-8"),
        ]:
            for name in ["base", "ours", "theirs"]:
                files = self.sides("[1]", "[1, 2]", "[0, 1]")
                self.write(name, content)
                self.refused(1, f"{name}: {cause}", "merge-file", *files)
        files = self.sides("[1]", "[1, 2]", "[0, 1]")
        self.refused(1, r"cannot read \.: Is a directory", "merge-file", "base", "ours", ".")
        self.refused(1, "cannot read gone: No such file", "merge-file", "gone", "ours", "theirs")
        (self.folder / "ours").chmod(0o444)
        self.refused(1, "cannot write ours: Permission denied", "merge-file", *files)

    def test_a_file_that_cannot_grow_stays_as_it_was(self):
        files = self.sides("[1]", "[1, 2]", json.dumps(["x" * 9000, 1]))
        before = self.files()
        done = subprocess.run(
            ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", AUNAR, "merge-file", *files],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertEqual((done.returncode, done.stderr), (1, b"error: cannot write ours: File too large\n"))
        self.assertEqual(self.files(), before)


class GitDriver(CliTest):
    def git(self, *words):
        env = {
            **os.environ,
            "PATH": os.path.dirname(AUNAR) + os.pathsep + os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *who, *words], cwd=self.folder, env=env, capture_output=True).returncode

    def commit(self, branch, start, version, *dependencies):
        self.git("checkout", "-b", branch, *start)
        names = ",\n".join(f'    "{name}": "1"' for name in dependencies)
        self.write("package.json", f'{{\n  "version": "{version}",\n  "dependencies": {{\n{names}\n  }}\n}}\n')
        self.git("add", "package.json")
        self.assertEqual(self.git("commit", "-m", branch), 0)
        return (self.folder / "package.json").read_text()

    def test_git_merges_what_it_could_not_and_marks_a_real_conflict(self):
        self.git("init")
        self.commit("start", [], "1.0", "a")
        both = self.commit("both", ["start"], "1.1", "a", "b", "c")
        self.commit("theirs", ["start"], "1.1", "a", "b")
        self.commit("rival", ["start"], "2.0", "a")
        self.commit("ours", ["start"], "1.0", "a", "c")
        self.assertEqual(self.git("merge", "theirs"), 1)
        self.git("merge", "--abort")

        self.git("config", "merge.aunar.driver", "aunar merge-file %O %A %B")
        self.write(".gitattributes", "*.json merge=aunar\n")
        self.assertEqual(self.git("merge", "--no-edit", "theirs"), 0)
        self.assertEqual((self.folder / "package.json").read_text(), both)

        self.assertEqual(self.git("merge", "rival"), 1)
        marked = '<<<<<<< ours\n  "version": "1.1",\n=======\n  "version": "2.0",\n>>>>>>> theirs\n'
        self.assertEqual((self.folder / "package.json").read_text(), both.replace('  "version": "1.1",\n', marked))
