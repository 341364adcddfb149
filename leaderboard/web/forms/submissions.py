from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board

from .fields import LineField


class SubmitForm(forms.Form):
    board = forms.ChoiceField(error_messages={"invalid_choice": "There is no board named “%(value)s”."})
    edition = forms.CharField(required=False, widget=forms.Select)
    file = forms.FileField(label="Predictions", max_length=255, error_messages={"required": "Choose a file."})
    method = LineField(
        label="Method name",
        max_length=100,
        help_text="You can change it when you add the result to the table.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.boards = {board.slug: board for board in Board.objects.with_editions()}
        self.open_boards = [board for board in self.boards.values() if not board.closed_reason]
        field: Any = self.fields["board"]
        # A closed board is not offered, but naming one is answered with its reason.
        field.choices = [(slug, slug) for slug in self.boards]
        field.widget.choices = [(board.slug, board.title) for board in self.open_boards]
        if board := self.boards.get(self["board"].value()):
            # None is chosen beforehand, since a wrong edition would score the rows in a wrong order.
            editions = [(edition.name, edition.name) for edition in board.ready_editions]
            self.fields["edition"].widget.choices = [("", "Choose one"), *editions]

    def clean_board(self) -> Board:
        return self.boards[self.cleaned_data["board"]]

    def clean_edition(self) -> Any:
        name, board = self.cleaned_data["edition"], self.cleaned_data.get("board")
        if not name or not board or not board.ready_editions:
            return None
        editions = {edition.name: edition for edition in board.ready_editions}
        if name not in editions:
            raise ValidationError(f"{board} has no edition “{name}”. It has {', '.join(editions)}.")
        return editions[name]
