"""The forms that predictions take, whatever their container. Each can fit itself to a catalog."""

from typing import Protocol

from ...benchmark import Catalog
from ...predictions import Predictions


class Form(Protocol):
    def fit(self, catalog: Catalog) -> Predictions:
        """Arrange the predictions in the catalog's order, or raise `Misfit` with every problem.

        The first notice names the form, and completes the sentence "Read as …".
        """
