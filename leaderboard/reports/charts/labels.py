"""Places for labels that touch no other label, marker or leader line. All lengths are in points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MARKER_RADIUS = 3.5
PADDING = 1.0
NEAREST = MARKER_RADIUS + PADDING + 0.5
DISTANCES = (NEAREST, 13, 21, 30, 42, 56)
# Beside the marker first, then above and below, then ever finer slants.
_ANGLES = np.radians([a + turn for a in (0, 90, 45, 135, 22, 158, 68, 112) for turn in (0, 180)])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(9)
LEADER_STEP = 1.5
# Two labels on one line must not read as one.
WORD_SPACE = 4


@dataclass(frozen=True)
class Place:
    centre: Floats
    leader: Floats | None
    """The ends of a line from the marker, for a label that stands apart from it."""


def _touches(low: Floats, high: Floats, boxes: Floats) -> bool:
    return bool(((boxes[:, :2] < high) & (boxes[:, 2:] > low)).all(axis=1).any())


def _boxes(centres: Floats, radius: float) -> Floats:
    return np.hstack([centres - radius, centres + radius])


def _crosses(line: Floats, boxes: Floats) -> bool:
    return bool(((boxes[:, None, :2] < line) & (boxes[:, None, 2:] > line)).all(axis=2).any())


def place_labels(markers: Floats, sizes: Floats, frame: Floats, steps: Floats) -> list[Place | None]:
    """A place for each of the first markers' labels, or None without room. Earlier ones choose first.

    `sizes` holds widths and heights, `frame` the plot's lower left and upper right corner, and `steps` the
    corners of a rising stair of lines that would strike a label through.
    """
    dots, written = _boxes(markers, MARKER_RADIUS), np.hstack([steps[:-1] - 0.5, steps[1:] + 0.5])
    places: list[Place | None] = []
    for marker, size in zip(markers, sizes, strict=False):
        places.append(place := _find_place(marker, size / 2 + PADDING, frame, dots, written))
        if place:
            half = size / 2 + PADDING + (WORD_SPACE, 0)
            box = np.hstack([place.centre - half, place.centre + half])
            line = [] if place.leader is None else [_boxes(_along(*place.leader), PADDING)]
            written = np.vstack([written, box, *line])
    return places


def _along(start: Floats, end: Floats) -> Floats:
    return np.linspace(start, end, int(np.hypot(*(end - start)) / LEADER_STEP) + 2)


def _find_place(marker: Floats, half: Floats, frame: Floats, dots: Floats, written: Floats) -> Place | None:
    reach = 2 * half + DISTANCES[-1] + MARKER_RADIUS
    dots = dots[((dots[:, :2] < marker + reach) & (dots[:, 2:] > marker - reach)).all(axis=1)]
    # Markers that overlap this one are in the way of every line from it.
    apart = np.abs(dots[:, :2] + MARKER_RADIUS - marker).max(axis=1) > MARKER_RADIUS
    for distance in DISTANCES:
        for direction in _DIRECTIONS:
            # Next to a marker, a label must clear its square.
            end = marker + distance * (np.sign(direction) * 0.8 if distance == NEAREST else direction)
            centre = end + half * np.sign(direction)
            low, high = centre - half, centre + half
            inside = (low >= frame[0]).all() and (high <= frame[1]).all()
            if not inside or _touches(low, high, written) or _touches(low, high, dots):
                continue
            if distance == NEAREST:
                # Without a line, it must be plain whose label this is.
                if not _touches(low - 2, high + 2, dots[apart]):
                    return Place(centre, None)
                continue
            leader = np.array([marker + direction * MARKER_RADIUS, end])
            if not (_crosses(_along(*leader), written) or _crosses(_along(*leader), dots[apart])):
                return Place(centre, leader)
    return None
