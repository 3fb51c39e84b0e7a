"""Edits a stored document, and syncs it with the server whose URL is given."""

import sys

import aunar

with aunar.Store("notes.db") as store:
    notes = store.document("notes")
    notes.subscribe("", lambda event: print(event.origin, event.edits))
    link = aunar.connect(store, sys.argv[1])
    with notes.change() as tx:  # On disk when the block ends.
        tx.splice("/body", 0, 0, "Hi")
    if not link.wait(timeout=10):
        sys.exit(f"not synced yet: {link.status.error}")
