from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    when: datetime
    subject: str
    what: str
    entry: int | None = None
    """The entry's id, if the public can open its page."""

    def __str__(self) -> str:
        return f"{self.subject} {self.what}."
