"""Refusals. Their messages are written for the person who made the file."""


class InputError(ValueError):
    """Input that cannot be used; the message has one line for each problem."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class PredictionError(InputError):
    """A prediction file that cannot be scored."""


class UnclearEdition(PredictionError):
    """A prediction file that fits several editions of a benchmark equally well."""


class BenchmarkError(InputError):
    """A benchmark folder that cannot be loaded."""


class DownloadError(OSError):
    """The labels of a public benchmark could not be fetched or kept."""
