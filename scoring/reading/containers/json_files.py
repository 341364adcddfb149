"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..names import without_extension
from ..numbers import to_text
from ..table import Lists, Table
from ..wording import CUT_OFF, PRINTED, quote
from .archives import chunks_of
from .lines import head_text, open_text
from .objects import Entry, from_nested

_SPACE = re.compile(r"(?:\s|(?:#|//).*\n)*+")
_START = re.compile(_SPACE.pattern + r"(\{|\[\s*[\[\]{\"'\d.-]|(tensor|array)\(\[)")
_COMPACT_FROM = 16  # fields; a smaller object takes no more memory as a dict
# COCO's outlines and boxes are most of its files, and say nothing that is read here.
_GEOMETRY = ("segmentation", "bbox", "keypoints", "area", "iscrowd")


def matches(file: IO[bytes]) -> bool:
    return _START.match(head_text(file)) is not None


def read(file: IO[bytes], expected: Expected) -> Table:
    counts = [(len(chunk), chunk.count(b","), chunk.count(b"{")) for chunk in chunks_of(file)]
    size, commas, objects = map(sum, zip(*counts, strict=True))
    expected.limits.check_shape((commas + objects) // 4)  # a record of a triple has a brace and three commas
    expected.limits.check_memory(2 * size + 40 * commas + 300 * objects)
    with open_text(file) as stream:
        values = _parse(stream.read())
    data = values[0] if len(values) == 1 else values
    if isinstance(data, dict) and {"images", "annotations", "categories"} <= data.keys():
        return _from_coco(data)
    return from_nested(data, expected)


def _parse(text: str) -> list[Any]:
    """The values in the text: one, or one for each line."""
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}

    def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | Entry:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"The key {quote(key)} is repeated within one object. Give it once.")
        if "category_id" in fields:
            return {key: value for key, value in pairs if key not in _GEOMETRY}
        if len(fields) < _COMPACT_FROM or set(map(type, fields.values())) != {float}:
            return fields
        names = tuple(fields)
        return Entry(shared.setdefault(names, names), np.fromiter(fields.values(), np.float64, len(names)))

    # A loop that prints each entry with a comma leaves one too many.
    if comma := re.search(r",\s*[\]}]\s*\Z", text[-100:]):
        text = text[: -len(comma[0])] + comma[0][1:]
    values: list[Any] = []
    decode, at = json.JSONDecoder(object_pairs_hook=make_object).raw_decode, 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        if values and "\n" not in space[0]:
            raise InputError("The file goes on after its JSON ends. Write one object, or one a line.")
        try:
            value, at = decode(text, space.end())
        except json.JSONDecodeError as error:
            raise InputError(_what_is_wrong(text, error)) from None
        except RecursionError:
            raise InputError("The JSON is nested too deeply.") from None
        except InputError:
            raise
        except ValueError:
            raise InputError("The JSON holds a number with thousands of digits.") from None
        values.append(value)
    return values


def _what_is_wrong(text: str, error: json.JSONDecodeError) -> str:
    around, rest = text[max(error.pos - 20, 0) : error.pos + 20], text[error.pos : error.pos + 40]
    if rest.startswith("'") or re.search(r"np\.\w+\(", around):
        return "This is a dict or list as Python prints it. Write it with json.dump."
    if re.search(r"\d\.? +-?\d|\.\.\.|(tensor|array)\(", around):
        return PRINTED
    if error.msg.startswith("Unterminated") or (len(rest) < 20 and not rest.rstrip().endswith(("}", "]"))):
        return f"The JSON stops before its end. {CUT_OFF}"
    return f"The JSON is invalid on line {error.lineno}, at {quote(rest[:20])}. Write it with json.dump."


def _from_coco(data: dict[str, Any]) -> Table:
    """COCO's annotations: an image has the categories of the objects in it."""

    def field(part: str, *keys: str) -> list[str]:
        records: list[Any] = data[part] if isinstance(data[part], list) else [None]
        present = (key for key in keys if all(isinstance(each, dict) and key in each for each in records))
        if (key := next(present, None)) is None:
            raise InputError(f"This looks like COCO's JSON, but not all its {part} have a field {keys[0]}.")
        return [to_text(record[key]) for record in records]

    ids, files, names = field("images", "id"), field("images", "file_name", "id"), field("categories", "name")
    words = dict(zip(field("categories", "id"), names, strict=True))
    lists: dict[str, list[str]] = {image: [] for image in ids}
    if len(lists) < len(ids) or len(words) < len(names):
        raise InputError("In this COCO file, two images or two categories have the same id.")
    annotations = zip(field("annotations", "image_id"), field("annotations", "category_id"), strict=True)
    for number, (image, category) in enumerate(annotations, 1):
        if image not in lists or category not in words:
            raise InputError(f"Annotation number {number} has an image or a category that is not listed.")
        lists[image].append(words[category])
    stems = list(map(without_extension, files))
    images = stems if len(set(stems)) == len(stems) else files
    rows = [[image, *each] for image, each in zip(images, lists.values(), strict=True)]
    return Table(
        place=lambda row: f"image number {row + 1}",
        lists=Lists.of(rows, are_words=True),
        vocabulary=names,
        notices=("An image has the categories of its COCO annotations.",),
    )
