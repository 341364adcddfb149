from .accounts import ApiToken, User
from .audit import Action
from .boards import Board, Dataset, Edition, TruthVersion
from .challenges import Participant, Placing
from .entries import Entry
from .references import Reference
from .site import Heartbeat, Seeded, TablesVersion
from .submissions import Evaluation, Job, Part, Submission
from .tasks import Task

__all__ = [
    "Action",
    "ApiToken",
    "Board",
    "Dataset",
    "Edition",
    "Entry",
    "Evaluation",
    "Heartbeat",
    "Job",
    "Part",
    "Participant",
    "Placing",
    "Reference",
    "Seeded",
    "Submission",
    "TablesVersion",
    "Task",
    "TruthVersion",
    "User",
]
