"""A submission as its owner sees it."""

from django.db.models import QuerySet

from ..models import Submission, User


def own_submissions(user: User) -> QuerySet[Submission]:
    related = ("board", "edition", "evaluation__truth__edition", "entry")
    return user.submissions.select_related(*related).defer("evaluation__units", "evaluation__retrieval")
