"""The packages that compile Aunar again, which is slow: `scripts/soak packages`. A git URL gives the last commit."""

import shutil
import sys

from languages import EXAMPLES, run
from packages import NOT_FOR_THE_CORE, PackageTest
from support import ROOT

GIT_URL = ROOT.as_uri()


class FromSource(PackageTest):
    def pip(self, *words):
        if not (self.folder / "venv").exists():
            self.run_here(sys.executable, "-m", "venv", "venv")
        self.run_here("venv/bin/pip", *words)

    def check_python(self):
        source = shutil.copy(EXAMPLES / "conflict.py", self.folder)
        self.assertEqual(self.run_here("venv/bin/python", "-I", source), "['blue', 'red']\nred\n")
        self.pip("install", "mypy")
        self.run_here("venv/bin/mypy", "--strict", source)

    def test_fetch_content_builds_only_the_core(self):
        lists = """
            include(FetchContent)
            FetchContent_Declare(aunar GIT_REPOSITORY ${AUNAR_URL} GIT_TAG ${AUNAR_COMMIT})
            FetchContent_MakeAvailable(aunar)
            add_executable(app document.cpp)
            target_link_libraries(app PRIVATE aunar::core)
        """
        commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        for options in [NOT_FOR_THE_CORE, [option.replace("=ON", "=OFF") for option in NOT_FOR_THE_CORE]]:
            self.build_cpp(lists, f"-DAUNAR_URL={GIT_URL}", f"-DAUNAR_COMMIT={commit}", *options)
            built = {
                file.name for file in (self.folder / "build/_deps/aunar-build").rglob("*.dir") if any(file.rglob("*.o"))
            }
            self.assertEqual(built, {"aunar_core.dir"})

    def test_the_wheel(self):
        self.pip("wheel", ROOT)
        self.pip("install", "--no-index", *self.folder.glob("aunar-*.whl"))
        self.check_python()

    def test_pip_from_a_git_url(self):
        self.pip("install", f"git+{GIT_URL}")
        self.check_python()
