"""The folders that the runner uses."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CARGO_TARGET = ROOT / "build/peers"
DATA = Path(os.environ.get("AUNAR_TEST_DATA", ROOT.parent / "shared/data")).resolve()
