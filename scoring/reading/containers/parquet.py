"""Parquet."""

from typing import IO, Any

import numpy as np

from ..expected import Expected
from ..limits import TRIPLE_COLUMNS
from ..table import Table
from .objects import from_frame


def read(file: IO[bytes], expected: Expected) -> Table:
    import pyarrow.parquet as pq

    limits, metadata = expected.limits, pq.read_metadata(file)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(metadata.num_columns)]
    values = max(sum(chunk.num_values for chunk in chunks), metadata.num_rows * metadata.num_columns)
    if metadata.num_columns <= TRIPLE_COLUMNS and metadata.num_rows > limits.names:
        limits.check_pairs(values // max(metadata.num_columns, 1))
    else:
        limits.check_shape(values)
    limits.check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "Unpacked, the file")

    # Coded texts stay coded: spelt out for every row, they could be far larger than the file.
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    uncoded = {each.path_in_schema for each in texts if any("DELTA" in name for name in each.encodings)}
    coded = sorted({chunk.path_in_schema for chunk in texts} - uncoded)
    parquet = pq.ParquetFile(
        file, metadata=metadata, read_dictionary=coded, pre_buffer=False, page_checksum_verification=True
    )
    return from_frame(_as_frame(parquet), expected)


def _as_frame(parquet: Any) -> Any:
    """A matrix goes into one array a few columns at a time; read at once, it is in memory many times over."""
    import pandas as pd
    import pyarrow as pa

    schema = parquet.schema_arrow
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    floats = [field.name for field in schema if pa.types.is_floating(field.type) and field.name not in index]
    levels = len((schema.pandas_metadata or {}).get("column_indexes", []))
    if len(floats) <= TRIPLE_COLUMNS or levels > 1 or len(set(schema.names)) < len(schema):
        return parquet.read().to_pandas(self_destruct=True, split_blocks=True)
    values = np.empty((len(floats), parquet.metadata.num_rows))
    step = 1 + 250_000 // max(parquet.metadata.num_rows, 1)
    for start in range(0, len(floats), step):
        names = floats[start : start + step]
        table = parquet.read(names)
        for at, name in enumerate(names, start):
            values[at] = table[name].to_numpy()
    others = set(schema.names) - set(floats)
    rest = parquet.read([name for name in schema.names if name in others]).to_pandas()
    frame = pd.DataFrame(values.T, rest.index if len(rest) else None, floats, copy=False)
    for name, column in rest.items():
        frame.insert(min(schema.names.index(str(name)), frame.shape[1]), str(name), column.array)
    return frame
