"""Times and ages, which cross to and from the core as text."""

from datetime import UTC, datetime, timedelta
from typing import TypeAlias

from ._errors import InvalidInputError

When: TypeAlias = str | int | datetime | timedelta
"""Names a past state: an entry's id, a checkpoint's label, a time or an age.

A naive `datetime` is in local time. A `str` may also be an RFC 3339 time, a date, or an age such as "3d".
"""


def time_of(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)


def age_text(age: timedelta) -> str:
    """To the nearest second."""
    if age < timedelta():
        raise InvalidInputError("an age cannot be negative")
    return f"{age.days}d" if age == timedelta(age.days) else f"{round(age.total_seconds())}s"


def when_text(when: When) -> str:
    if isinstance(when, datetime):
        return when.astimezone(UTC).isoformat(timespec="milliseconds")
    if isinstance(when, timedelta):
        return age_text(when)
    if isinstance(when, bool) or not isinstance(when, str | int):
        raise TypeError(f"a past state is named by a str, an int, a datetime or a timedelta, not {type(when).__name__}")
    return str(when)
