"""The one source of the time, so that tests and screenshots can fix it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    """A moment as stored: ISO 8601 in UTC, which sorts as text."""
    return (moment or now()).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def today() -> str:
    """The user's calendar day, as YYYY-MM-DD."""
    return now().astimezone().date().isoformat()


def local(when: str) -> datetime:
    """A stored moment or day, in the user's time zone."""
    return datetime.fromisoformat(when).astimezone()


def minute(when: str) -> str:
    """`2026-11-03 14:05`, in the user's time zone."""
    return f"{local(when):%Y-%m-%d %H:%M}"


def spoken(when: str) -> str:
    """`3 Nov`, with the year if it is not this one."""
    moment = local(when)
    year = "" if moment.year == now().astimezone().year else f" {moment.year}"
    return f"{moment.day} {moment:%b}{year}"
