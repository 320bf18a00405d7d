"""Writings in Parquet, a row for each. Only the columns that are used are read."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from symptomrank.errors import CutShortError
from symptomrank.formats import grid
from symptomrank.formats.archives import Meter
from symptomrank.formats.reading import Origin
from symptomrank.formats.rows import Row, sentences_of_rows
from symptomrank.formats.source import check_size
from symptomrank.records import Sentence

_BATCH_ROWS = 64
"""Few, since one long text in a column's dictionary can fill every row of a batch."""


def read_file(file: IO[bytes], meter: Meter, origin: Origin) -> Iterator[Sentence]:
    return sentences_of_rows(_rows(file, meter, origin), origin)


def _rows(file: IO[bytes], meter: Meter, origin: Origin) -> Iterator[Row]:
    try:
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        columns = _flat(parquet.schema_arrow.empty_table()).column_names
        names = [str(n + 1) for n in range(len(columns))] if grid.by_position(origin.columns) else columns
        layout = grid.checked_layout(grid.Header(1, names, 0), origin)
        used, number = layout.used(), 0
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        meter.check_whole(sum(group.total_byte_size for group in groups))
        for batch in parquet.iter_batches(_BATCH_ROWS, columns=[columns[place] for place in sorted(used)]):
            meter.count_whole(batch.nbytes, (number + len(batch)) / max(1, parquet.metadata.num_rows))
            table, blank = _flat(pa.Table.from_batches([batch])), [""] * len(batch)
            texts = [_texts(table[name]) if place in used else blank for place, name in enumerate(columns)]
            for cells in zip(*texts, strict=True):
                number += 1
                check_size(origin.name, number, sum(map(len, cells)))
                yield Row(number, layout, cells)
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError):
        raise CutShortError(f"{origin.name} is cut short, damaged, or not Parquet.") from None


def _flat(table: Any) -> Any:
    """A column of records becomes columns such as `user.id`."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _texts(column: Any) -> list[str]:
    if pa.types.is_timestamp(column.type):  # Stored in UTC. Python's own type has no nanoseconds.
        zone = "Z" if column.type.tz else ""
        moments = column.cast(pa.timestamp(column.type.unit)).cast(pa.string()).to_pylist()
        return [moment + zone if moment else "" for moment in moments]
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        column = column.cast(pa.large_string())
    # pandas marks a gap in a column of numbers with NaN, which alone is unequal to itself.
    return ["" if value is None or value != value else str(value) for value in column.to_pylist()]
