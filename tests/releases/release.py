"""What the tests of release 1.0 beside today's build share. AUNAR_1_0 names its built tree."""

import contextlib
import os
from pathlib import Path
from unittest import mock

import support
from serving import ServerTest

OLD_TREE = Path(os.environ["AUNAR_1_0"])
OLD = str(OLD_TREE / "build/release/bin/aunar")
NEW = support.AUNAR


class MixedTest(ServerTest):
    @contextlib.contextmanager
    def release(self, program):
        """Inside this, commands are those of `program`."""
        with mock.patch.object(support, "AUNAR", program):
            yield

    def by(self, program, *words, stdin=b""):
        with self.release(program):
            return self.aunar(*words, stdin=stdin)
