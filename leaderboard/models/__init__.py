from .accounts import ApiToken, User
from .boards import Board, Dataset, Edition, TruthVersion
from .entries import Entry
from .references import Reference
from .site import Heartbeat, Seeded, TablesVersion
from .submissions import Evaluation, Job, Submission

__all__ = [
    "ApiToken",
    "Board",
    "Dataset",
    "Edition",
    "Entry",
    "Evaluation",
    "Heartbeat",
    "Job",
    "Reference",
    "Seeded",
    "Submission",
    "TablesVersion",
    "TruthVersion",
    "User",
]
