"""A score for every image and word, with or without names, either way round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...benchmarks.model import Catalog, Indices
from ...predictions import Predictions
from ..matching import Place, Problems, numbers_for_words
from ..names import names_of
from ..wording import count, plural
from .grid import Grid, Margin
from .margins import lift_names, real_names, shape_fits, widths
from .scores import as_floats, finish, not_numbers


@dataclass(frozen=True)
class _Side:
    length: int
    names: Sequence[str] | None
    place: Place


@dataclass(frozen=True)
class Matrix:
    grid: Grid

    def fit(self, catalog: Catalog) -> Predictions:
        grid = lift_names(self.grid, catalog)
        values = grid.values
        header = () if grid.header is None else (Margin(grid.header),)
        down = _Side(values.shape[0], real_names(grid.labels, catalog), grid.row_place)
        across = _Side(values.shape[1], real_names(header, catalog), grid.column_place)

        problems = Problems()
        notices = []
        if down.names is None and across.names is None and down.length == across.length > 1:
            if grid.images_first:
                notices.append("The matrix is square; its rows were taken as the images.")
            elif shape_fits(values.shape, catalog):
                problems.add(
                    f"The matrix is square, so its rows could be the images or the {plural(catalog.label)}. "
                    "Save it as CSV with a header, or with image ids in the first column."
                )
        transposed = _is_transposed(down, across, catalog)
        image_side, word_side = (across, down) if transposed else (down, across)
        cut_short = not transposed and _numbers_are_first_ids(down, grid, catalog)
        if cut_short:
            image_side = replace(down, names=grid.labels[-1].cells)
        rows = _find_images(image_side, catalog, problems)
        columns = _find_words(word_side, catalog, problems)
        if (image_side.names is None and image_side.length != len(catalog.images)) or (
            word_side.names is None and word_side.length not in widths(catalog)
        ):
            distance = abs(image_side.length - len(catalog.images)) / len(catalog.images)
            problems.add(_wrong_shape(values, catalog), distance + (word_side.length not in widths(catalog)))
        _check_cells(grid, problems)
        problems.refuse_if_any(numbering_fits=cut_short and len(problems.messages) == 1)

        sides = [count(image_side.length, "image"), count(word_side.length, catalog.label)]
        orders = (
            "in official order" if side.names is None else "by name" for side in (image_side, word_side)
        )
        sides = [f"{side} ({order})" for side, order in zip(sides, orders, strict=True)]
        form = f"a matrix of {' × '.join(sides[::-1] if transposed else sides)}"
        values = as_floats(values.T if transposed else values)
        return finish(catalog, values, rows, columns, (form, *notices), image_side.place)


def _is_transposed(down: _Side, across: _Side, catalog: Catalog) -> bool:
    images, words = names_of(catalog)

    def likeness(image_side: _Side, word_side: _Side) -> float:
        # Names weigh more than lengths, and a length that nearly fits settles which refusal to give.
        total = 0.0
        for side, names, lengths in (
            (image_side, images, [len(images)]),
            (word_side, words, widths(catalog)),
        ):
            total += max(min(side.length, length) / max(side.length, length) for length in lengths)
            total += 4 * names.share_known(side.names or ())
        return total

    return likeness(across, down) > likeness(down, across)


def _numbers_are_first_ids(down: _Side, grid: Grid, catalog: Catalog) -> bool:
    if down.names is not None or not grid.labels or down.length >= len(catalog.images):
        return False
    return names_of(catalog)[0].share_known(grid.labels[-1].cells) == 1


def _find_images(side: _Side, catalog: Catalog, problems: Problems) -> Indices | None:
    if side.names is None:
        return None
    images, _ = names_of(catalog)
    rows = problems.match_once(side.names, images, side.place)
    problems.require_all(rows, images)
    return rows


def _find_words(side: _Side, catalog: Catalog, problems: Problems) -> Indices | None:
    if side.names is not None:
        return problems.match_once(side.names, names_of(catalog)[1], side.place)
    return next((columns for _, columns in catalog.subsets if len(columns) == side.length), None)


def _wrong_shape(values: np.ndarray, catalog: Catalog) -> str:
    images, noun = len(catalog.images), catalog.label
    fitting = {len(columns): f"the {name} {plural(noun)}" for name, columns in reversed(catalog.subsets)}
    fitting[len(catalog.columns)] = f"all {plural(noun)}"
    shapes = " or ".join(f"{images} × {width} ({name})" for width, name in reversed(fitting.items()))
    message = (
        f"The matrix is {values.shape[0]} × {values.shape[1]}, which fits nothing. "
        f"It should be {shapes}, or the same transposed."
    )
    if values.shape[0] > images and values.shape[1] == 3 and (values[:, 1] == np.floor(values[:, 1])).all():
        return f"{message} Are they triples? {numbers_for_words(noun)}"
    if 0 < min(values.shape) <= min(20, min(widths(catalog)) - 1):
        whole = (values == np.floor(values)) & ((values >= 0) | np.isinf(values))
        if whole.all() and values.max() > 1:
            return f"{message} {numbers_for_words(noun)}"
    if values.shape[0] < images and values.shape[1] in fitting:
        return f"{message} Rows are missing: was the file cut off?"
    return message


def _check_cells(grid: Grid, problems: Problems) -> None:
    if grid.values.dtype.kind != "f" or not grid.values.size or not np.isnan(grid.values.min()):
        return
    bad = np.isnan(grid.values)
    places = (
        (grid.row_place(row), grid.column_place(column))
        for row in np.flatnonzero(bad.any(axis=1)).tolist()
        for column in np.flatnonzero(bad[row]).tolist()
    )
    cells = ((grid.bad_cells.get(place, "NaN"), ", ".join(place)) for place in places)
    problems.add(not_numbers(cells, int(bad.sum())))
