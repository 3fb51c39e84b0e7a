"""The JSON files that both sides of real merge commits changed."""

import json
import lzma

from support import DATA, CliTest, canonical, required


def merges():
    return [case for file in sorted(required(DATA / "merges").glob("*.json.xz")) for case in json.load(lzma.open(file))]


class RealMerges(CliTest):
    def test_two_stores_come_to_what_was_committed_or_list_a_conflict(self):
        cases, listed = [case for case in merges() if case["git"] == "same"], []
        self.assertGreater(len(cases), 30)
        for number, case in enumerate(cases):
            stores = {side: f"{number}-{side}.db" for side in ["ours", "theirs"]}
            for side, store in stores.items():
                self.aunar("init", store, "--from", "-", stdin=case["base"])
                self.aunar("import", store, "-", stdin=case[side])
            self.aunar("sync", *stores.values())
            if self.conflicts(stores["ours"]):
                listed.append(case["name"])
            else:
                self.assertTrue(
                    canonical(self.get(stores["ours"])) == canonical(json.loads(case["merged"])), case["name"]
                )
        self.assertLessEqual(len(listed), 5, listed)
