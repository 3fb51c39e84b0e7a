"""Two replicas in Python edit apart, merge, and show the conflict."""

import aunar

phone, laptop = aunar.Document(), aunar.Document()
with phone.change() as on_phone:
    on_phone["/color"] = "red"
with laptop.change() as on_laptop:
    on_laptop["/color"] = "blue"

laptop.merge(on_phone.delta)
print(laptop.get("/color"))  # ['blue', 'red']

with laptop.change() as tx:
    tx.keep("/color", 1)
print(laptop["/color"])  # red
