"""Loads 50,000 assets, a document each, follows a query, and lists the conflicts in all of them.

Run it in an empty folder. A number on the command line is another count of assets.
"""

import json
import sys

import aunar

count = int(sys.argv[1]) if sys.argv[1:] else 50_000
with open("assets.jsonl", "w") as lines:
    for number in range(count):
        region = ["north", "east", "south", "west"][number % 4]
        due = "2026-12-01" if number % 500 == 0 else "2027-06-01"
        print(json.dumps({"id": number, "region": region, "due": due}), file=lines)


def reschedule(store: aunar.Store, dates: dict[str, str]) -> None:
    with store.batch():
        for name, date in dates.items():
            with store.document(name).change() as tx:
                tx["/due"] = date


with aunar.Store("office.db") as office, aunar.Store("tablet.db") as tablet:
    office.import_lines("assets.jsonl", "asset/{/id}")
    office.index("due", ["/region", "/due"], prefix="asset/")
    overdue = office.follow_query({"/region": "north", "/due": {"$lt": "2027-01-01"}}, prefix="asset/", sort="/due")
    print(len(next(overdue).entered), "are overdue in the north")

    # An inspector takes three of them into the field. Meanwhile, the office changes one of those too.
    tablet.merge(office, documents=["asset/0", "asset/4", "asset/8"])
    reschedule(tablet, {"asset/0": "2027-12-01", "asset/4": "2026-11-15"})
    reschedule(office, {"asset/4": "2027-03-01"})
    office.merge(tablet)

    # A conflict matches by any of its sides.
    change = next(overdue)
    print("entered:", [asset.name for asset in change.entered], "left:", change.left)
    for name, conflicts in office.conflicts().items():
        for conflict in conflicts:
            print(f"{name} has a conflict at {conflict.path}: {conflict.values}")
