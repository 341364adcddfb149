"""From a file's bytes to a table. Formats are recognised by their content, never by a file's name.

The modules here import their heavy libraries only when they read.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..table import Column, Table, table_of_triples
from ..wording import OCTAVE, PICKLE, quote, some
from . import hdf5, json_files, mat5, numpy_files, parquet, text, xlsx
from .archives import Member, head_of, unwrap, zip_names
from .faults import refusing_damage


@dataclass(frozen=True)
class Format:
    name: str
    matches: Callable[[IO[bytes]], object]
    read: Callable[[IO[bytes], Expected], Table]
    parsers: tuple[str, ...] = ()
    """The modules of the libraries that parse it. What they raise is the file's fault."""


def _starts(signature: bytes) -> Callable[[IO[bytes]], object]:
    return lambda file: re.match(signature, head_of(file), re.DOTALL)


_NPY = ("numpy.lib.format", "numpy.lib._format_impl")
_HDF5 = rb"(.{512})?\x89HDF\r\n\x1a\n|MATLAB 7\.3"
FORMATS = (
    Format("an Excel workbook", lambda file: xlsx.WORKBOOK in zip_names(file), xlsx.read, ("zipfile",)),
    Format("a .npz file", zip_names, numpy_files.read_npz, (*_NPY, "zipfile", "scipy.sparse")),
    Format("a .npy file", _starts(rb"\x93NUMPY"), numpy_files.read_npy, _NPY),
    Format("an HDF5 or .mat v7.3 file", _starts(_HDF5), hdf5.read, ("h5py", "scipy.sparse")),
    Format("a .mat file", _starts(rb".{124}(\0\x01IM|\x01\0MI)"), mat5.read, ("scipy.io", "scipy.sparse")),
    Format("a Parquet file", _starts(rb"PAR1"), parquet.read, ("pyarrow",)),
    Format("JSON", json_files.matches, json_files.read),
    Format("text", lambda file: True, text.read),
)

_USE = "Save it as CSV, .npy, .mat or Parquet."
_REFUSALS = (
    (rb"\x80[\x02-\x05]|\([dl]p\d+\n|[\]}]q[\0\1]|c(numpy|pandas|copy_reg|torch)[\w.]*\n", PICKLE),
    (rb"RD[XA]\d\n|X\n\0\0\0", "This is an R data file. Save it with write.csv."),
    (rb"Octave-1-[LB]", OCTAVE),
    (rb"%%MatrixMarket", f"This is a Matrix Market file. {_USE}"),
    (rb"ARROW1|FEA1", f"This is a Feather file. {_USE}"),
    (rb".{8}\{\".{0,500}\"data_offsets\"", f"This is a safetensors file. {_USE}"),
    (rb"\xd0\xcf\x11\xe0", "This is an old or protected Office file. Save it as CSV or as plain .xlsx."),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "This kind of archive cannot be read. Use zip, tar or gzip."),
    (rb"%PDF|\{\\rtf|\x89PNG|\xff\xd8\xff", f"This is a document or a picture. {_USE}"),
    (rb"\s*<((?i:!doc)|html|\?xml)", f"This is a web page or XML, perhaps from a failed download. {_USE}"),
    (rb"version https://git-lfs", "This is a Git LFS pointer. Fetch the file itself with git lfs pull."),
)


def read_table(file: IO[bytes], expected: Expected) -> tuple[Table, list[str]]:
    """The file's table, and the names of its containers from the inside out."""
    with ExitStack() as files:
        content, wrappers = unwrap(file, expected.limits, files)
        if isinstance(content, list):
            words = [_word_in_name(member.name, expected) for member in content]
            if 2 * sum(word in expected.words for word in words) <= len(words):
                names = some((quote(member.name) for member in content), len(content))
                raise InputError(f"The archive holds several files: {names}. Pack one file alone.")
            table = read_file_for_each_word(list(zip(words, content, strict=True)), expected)
            return table, [f"a file for each {expected.words.noun}", *wrappers]
        return _read_plain(content, expected, wrappers)


def _read_plain(file: IO[bytes], expected: Expected, wrappers: list[str]) -> tuple[Table, list[str]]:
    for signature, refusal in _REFUSALS:
        if _starts(signature)(file):
            raise InputError(refusal)
    found = next(each for each in FORMATS if each.matches(file))
    file.seek(0)
    with refusing_damage(found.name, found.parsers):
        return found.read(file, expected), [found.name, *wrappers]


def read_file_for_each_word(files: Sequence[tuple[str, Member]], expected: Expected) -> Table:
    """Files whose lines are an image and a number, as Pascal VOC has its results and its labels."""
    images, values, names = [], [], [quote(member.name, 80)[1:-1] for _, member in files]
    for name, (_, member) in zip(names, files, strict=True):
        try:
            with member.open() as file:
                table, _ = _read_plain(file, expected, [])
        except InputError as error:
            raise InputError(*(f"{name}: {problem}" for problem in error.problems)) from None
        if table.problems or table.width != 2:
            raise InputError(f"{name} should have an image and one number on each line.")
        images.append(table.column(0).cells())
        values.append(table.values(1))
        expected.limits.check_pairs(sum(map(len, values)))
    words = Column.of((word for word, _ in files), "word")
    return table_of_triples(words, images, np.concatenate(values), names.__getitem__)


def _word_in_name(name: str, expected: Expected) -> str:
    """The word in a name such as comp1_cls_test_polar_bear.txt, or all of the name if it has none."""
    parts = PurePosixPath(name).stem.split("_")[-8:]
    runs = ["_".join(parts[start:end]) for end in range(len(parts), 0, -1) for start in range(end)]
    return next((run for run in runs if run in expected.words), runs[0])
