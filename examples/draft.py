"""An older program edits a card, and keeps what a newer one has added."""

from dataclasses import dataclass

import aunar

document = aunar.Document(aunar.Document.template({"card": {"title": "Paint", "due": "Friday"}}))


@dataclass
class Card:
    title: str
    done: bool = False


draft = aunar.Draft(Card, document, "/card", on_conflict="pick")
draft.value.done = True
with document.change() as tx:
    draft.save(tx)

print(document["/card"])
