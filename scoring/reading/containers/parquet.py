"""Parquet."""

from typing import IO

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
        limits.check_shape(values, value_bytes=12)
    limits.check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "Unpacked, the file")

    # Coded texts stay coded: spelt out for every row, they could be far larger than the file.
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    uncoded = {each.path_in_schema for each in texts if any("DELTA" in name for name in each.encodings)}
    coded = sorted({chunk.path_in_schema for chunk in texts} - uncoded)
    parquet = pq.ParquetFile(
        file, metadata=metadata, read_dictionary=coded, pre_buffer=False, page_checksum_verification=True
    )
    return from_frame(parquet.read().to_pandas(self_destruct=True), expected)
