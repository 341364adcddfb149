"""Days and times as the site writes them. All are in UTC."""

from datetime import date, datetime


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def time_in_words(time: datetime) -> str:
    return f"{time:%H:%M} UTC on {day_in_words(time)}"


def near_time_in_words(time: datetime) -> str:
    """For a time within the next weeks, whose year goes without saying."""
    return f"{time:%H:%M} UTC on {time.day} {time:%B}"


def as_of_text(moment: date) -> str:
    """A day or a time as the `as_of` of an address takes it."""
    return moment.isoformat().replace("+00:00", "Z")
