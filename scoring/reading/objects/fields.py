"""Finding the scores, ids and words among an object's named fields."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..expected import Expected
from ..forms.margins import counts_up
from .compact import expand


def long_lists(fields: Mapping[str, Any], least: int, expected: Expected) -> Iterator[tuple[str, list[Any]]]:
    """The long lists at any depth, so that a vocabulary among the metadata is not overlooked."""
    for key, field in fields.items():
        part = expand(field)
        if isinstance(part, list) and len(part) >= least:
            yield key, part
        if not isinstance(part, Mapping):
            continue
        keys, values = list(map(str, part)), list(part.values())
        if len(part) < least:
            yield from ((f"{key}/{inner}", each) for inner, each in long_lists(part, least, expected))
        elif all(isinstance(value, int | float) for value in values) and sorted(values) == [
            *range(len(part))
        ]:
            yield key, sorted(part, key=part.__getitem__)  # {"sky": 0, …}
        elif counts_up(keys) and expected.words.share_known(list(map(str, values))) > 0.5:
            yield key, values  # {"0": "sky", …}
        elif (
            isinstance(values[0], list)
            and expected.images.share_known(keys) > 0.5
            and not is_row_numbers(keys)
        ):
            yield from ((f"{key}/ids", keys), (key, values))


def is_row_numbers(keys: list[str]) -> bool:
    return keys == [str(row) for row in range(len(keys))]
