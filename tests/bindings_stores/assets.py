"""What the tests of stores in Python and C share. Importing it makes `languages` and `aunar` importable."""

import io
import json
import signal
import sys
import threading

from serving import ServerTest
from support import ROOT

sys.path.insert(0, str(ROOT / "tests/bindings"))
import languages  # noqa: E402, F401

# isort: split
import aunar  # noqa: E402

ASSETS = [{"id": number, "region": ["north", "south"][number % 2], "cost": 10 * (number % 5)} for number in range(8)]
NAMES = [f"asset/{asset['id']}" for asset in ASSETS]
LINES = "".join(json.dumps(asset) + "\n" for asset in ASSETS)


def put(store, name, path, value):
    with store.document(name).change() as tx:
        tx[path] = value


class StoreTest(ServerTest):
    def open(self, name="a.db", **options):
        return self.enterContext(aunar.Store(self.folder / name, **options))

    def filled(self, name="a.db", **options):
        store = self.open(name, **options)
        store.import_lines(io.StringIO(LINES), "asset/{/id}")
        return store

    def assert_ctrl_c_ends(self, wait):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
        self.addCleanup(timer.cancel)
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            wait()
