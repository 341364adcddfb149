"""The upload form, which the API uses too."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board, Edition

from .fields import LineField


class SubmitForm(forms.Form):
    board = forms.ChoiceField(
        error_messages={
            "required": "Choose a board.",
            "invalid_choice": "There is no board named “%(value)s”.",
        }
    )
    edition = forms.CharField(
        required=False,
        widget=forms.Select,
        help_text="Editions may list their test images in different orders. Choose yours if the file has no "
        "image ids.",
    )
    file = forms.FileField(label="Predictions", max_length=255, error_messages={"required": "Choose a file."})
    threshold = forms.FloatField(
        required=False,
        help_text="A word is predicted where its score is at least this. If you leave it empty, it is 0.5 "
        "for scores between 0 and 1, and 0 for others, such as logits.",
    )
    method = LineField(
        label="Method name",
        max_length=100,
        help_text="You can change it when you add the result to the table.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.boards = {board.slug: board for board in Board.objects.with_editions()}
        self.open_boards = [board for board in self.boards.values() if not board.closed_reason]
        self.boards_with_editions = [board for board in self.open_boards if len(board.open_editions) > 1]
        self.boards_with_threshold = [board for board in self.open_boards if board.protocol.takes_threshold]
        field: Any = self.fields["board"]
        # A closed board is not offered, but naming one is answered with its reason.
        field.choices = [(slug, slug) for slug in self.boards]
        field.widget.choices = [
            ("", "Choose one"),
            *((board.slug, board.title) for board in self.open_boards),
        ]
        self.fields["edition"].widget.choices = [
            ("", "Recognise it from the file"),
            *(
                (board.title, [(edition.name, edition.name) for edition in board.open_editions])
                for board in self.boards_with_editions
            ),
        ]

    @property
    def unavailable(self) -> str:
        """Why the board that a link has asked for is not on offer; empty if it is."""
        if not (slug := self.initial.get("board")):
            return ""
        if not (board := self.boards.get(slug)):
            return "There is no board of that name."
        return board.closed_reason and f"{board} takes no uploads. {board.closed_reason}"

    def clean_board(self) -> Board:
        return self.boards[self.cleaned_data["board"]]

    def clean_edition(self) -> Edition | None:
        name, board = self.cleaned_data["edition"], self.cleaned_data.get("board")
        if not name or not board or board.closed_reason:
            return None
        editions = {edition.name: edition for edition in board.open_editions}
        if name not in editions:
            raise ValidationError(f"{board} has no open edition “{name}”. It has {', '.join(editions)}.")
        return editions[name]

    def clean_threshold(self) -> float | None:
        threshold, board = self.cleaned_data["threshold"], self.cleaned_data.get("board")
        if threshold is not None and board and not board.protocol.takes_threshold:
            raise ValidationError(f"{board} takes no threshold, so leave it out.")
        return threshold
