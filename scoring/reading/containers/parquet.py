"""Parquet."""

from typing import IO

from ..expected import Expected
from ..forms import Form

NAME = "a Parquet file"
_TRIPLE_COLUMNS = 6


def matches(head: bytes, file: IO[bytes]) -> bool:
    return head.startswith(b"PAR1")


def read(file: IO[bytes], expected: Expected) -> Form:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from ..objects.frames import from_frame

    metadata = pq.read_metadata(file)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(metadata.num_columns)]
    narrow = metadata.num_columns <= _TRIPLE_COLUMNS
    values = max(sum(chunk.num_values for chunk in chunks), metadata.num_rows * metadata.num_columns)
    expected.limits.check_shape(values // max(metadata.num_columns, 1) if narrow else values)
    expected.limits.check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "Unpacked, the file")

    # Texts stay coded: spelt out for every row, they could be far larger than the file.
    texts = sorted({chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"})
    parquet = pq.ParquetFile(
        file, metadata=metadata, read_dictionary=texts, pre_buffer=False, page_checksum_verification=True
    )
    frame = parquet.read(use_threads=False).to_pandas(self_destruct=True, split_blocks=narrow)
    pa.default_memory_pool().release_unused()
    return from_frame(frame, expected)
