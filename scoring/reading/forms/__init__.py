"""The forms that predictions take, whatever their container. Each can fit itself to a catalog."""

from dataclasses import dataclass, replace
from typing import Protocol

from ...benchmarks.model import Catalog
from ...predictions import Predictions
from ..matching import Misfit


class Form(Protocol):
    def fit(self, catalog: Catalog) -> Predictions:
        """Arrange the predictions in the catalog's order, or raise `Misfit` with every problem.

        The first notice names the form, and completes the sentence "Read as …".
        """


@dataclass(frozen=True)
class Remarked:
    """A form, with what its container noticed."""

    form: Form
    notices: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    def fit(self, catalog: Catalog) -> Predictions:
        try:
            predictions = self.form.fit(catalog)
        except Misfit as misfit:
            raise Misfit(
                *self.problems,
                *misfit.problems,
                distance=misfit.distance,
                numbering_fits=misfit.numbering_fits,
            ) from None
        if self.problems:
            raise Misfit(*self.problems)
        return replace(predictions, notices=predictions.notices + self.notices)
