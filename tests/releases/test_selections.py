"""Selections that change beside a server of release 1.0, and what is sent in a file that 1.0 writes to."""

import json
import subprocess
from pathlib import Path

from release import NEW, OLD, MixedTest


class Selections(MixedTest):
    def unsent(self, store):
        return [each["name"] for each in json.loads(self.by(NEW, "ls", store, "--json")) if not each["sent"]]

    def test_a_link_changes_its_selection_with_a_server_of_1_0(self):
        for test in ["ALinkFollows", "AChangeIsSent", "WhatCameFromAPeer", "ABundleProves"]:
            with self.release(OLD):
                server = self.serve(f"{test}.db")
            command = [Path(NEW).with_name("net_test"), f"--gtest_filter=*Selections.{test}*/server"]
            env = {**self.env, "AUNAR_TEST_SERVER": server.url}
            done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
            self.assertIn("PASSED  ] 1 test", done.stdout, done.stdout)

    def test_what_1_0_writes_is_unsent_until_this_release_has_seen_it_at_a_peer(self):
        url = self.serve().url
        self.by(NEW, "init", "phone.db")
        for name in "ab":
            self.by(NEW, "set", "phone.db", "/n", 1, "--doc", name)
        self.by(NEW, "sync", "phone.db", url)
        self.assertEqual(self.unsent("phone.db"), [])
        self.by(OLD, "set", "phone.db", "/n", 2, "--doc", "a")
        self.assertEqual(self.unsent("phone.db"), ["a"])
        self.by(OLD, "compact", "phone.db")
        self.by(OLD, "sync", "phone.db", url)
        self.by(OLD, "verify", "phone.db")
        self.assertEqual(self.unsent("phone.db"), ["a"])
        self.by(NEW, "sync", "phone.db", url)
        self.assertEqual(self.unsent("phone.db"), [])
