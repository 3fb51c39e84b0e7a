"""What the tests of the bindings share. Importing it makes `aunar` importable, from the build that AUNAR is in."""

import os
import subprocess
import sys
from pathlib import Path

from support import AUNAR, PATIENCE, ROOT, required

BUILD = Path(AUNAR).parents[1]
EXAMPLES = ROOT / "examples"
sys.path.insert(0, str(BUILD / "python"))


def run(*command, cwd, **env):
    """Runs a command that must succeed, and returns what it printed."""
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True, timeout=4 * PATIENCE)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout.decode()}{done.stderr.decode()}")
    return done.stdout.decode()


def python(*words, cwd):
    return run(sys.executable, "-B", *words, cwd=cwd, PYTHONPATH=str(BUILD / "python"))


def node(*words):
    required(ROOT / "bindings/js/dist/index.js", "run scripts/build-js")
    return run("node", *words, cwd=ROOT)


def javascript(code, *words):
    return node("--input-type=module", "--eval", f'import * as aunar from "aunar";\n{code}', *words)
