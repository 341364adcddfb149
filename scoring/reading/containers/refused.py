"""Formats that are recognised only to say what to do instead."""

import re
from typing import IO, NoReturn

from ...errors import PredictionError
from ..expected import Expected

NAME = "an unsupported format"
PICKLE = (
    "The file is or holds a pickle (from pickle, torch.save, joblib or an object array), which is never "
    "loaded, as it can run code. Save plain numbers: numpy.save('scores.npy', scores), for a tensor with "
    "scores.detach().float().cpu().numpy(), and names as numpy.array(names, dtype=str)."
)
OCTAVE = "This is one of Octave's own formats. Save the file with save -v7."
_USE = "Save the scores as CSV, .npy, .mat or Parquet."
_REFUSALS = (
    (rb"\x80[\x02-\x05]|\([dl]p\d+\n|[\]}]q[\0\1]|c(numpy|pandas|copy_reg|torch)[\w.]*\n", PICKLE),
    (rb"RD[XA]\d\n|X\n\0\0\0", "This is an R data file. Save the scores with write.csv."),
    (rb"Octave-1-[LB]", OCTAVE),
    (rb"%%MatrixMarket", f"This is a Matrix Market file. {_USE}"),
    (rb"ARROW1|FEA1", f"This is a Feather file. {_USE}"),
    (rb".{8}\{\".{0,500}\"data_offsets\"", f"This is a safetensors file. {_USE}"),
    (rb"\xd0\xcf\x11\xe0", "This is an old or protected Office file. Save it as CSV or as plain .xlsx."),
    (
        rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar",
        "This kind of archive cannot be read. Use zip or gzip.",
    ),
    (rb"%PDF|\{\\rtf|\x89PNG|\xff\xd8\xff", f"This is a document or a picture. {_USE}"),
    (
        rb"\s*<(![dD][oO][cC]|html|\?xml)",
        f"This is a web page or XML, perhaps from a failed download. {_USE}",
    ),
    (rb"version https://git-lfs", "This is a Git LFS pointer. Fetch the file itself with git lfs pull."),
)


def matches(head: bytes, file: IO[bytes]) -> bool:
    return _refusal(head) is not None


def read(file: IO[bytes], expected: Expected) -> NoReturn:
    raise PredictionError(_refusal(file.read(4_096)) or _USE)


def _refusal(head: bytes) -> str | None:
    return next((message for start, message in _REFUSALS if re.match(start, head, re.DOTALL)), None)
