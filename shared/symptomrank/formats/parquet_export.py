"""Rankings and search hits as Parquet, which keeps every cell as it is, and each column's type."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from symptomrank.formats.export_columns import COMPLETE_FIELD
from symptomrank.formats.spreadsheet import batches

_ABOUT = b"symptomrank"
_TYPES = {"symptom": pa.int64(), "rank": pa.int64(), "score": pa.float64(), COMPLETE_FIELD: pa.bool_()}
_GROUP_ROWS = 50_000


def write_parquet(
    file: BinaryIO, header: Sequence[str], rows: Iterable[Iterable[object]], about: Callable[[], object]
) -> None:
    """What `about` gives at the end goes into the file's metadata, as JSON."""
    fields = [(name, _TYPES.get(name, pa.string())) for name in header]
    schema = pa.schema(fields)
    with pq.ParquetWriter(file, schema, store_schema=False) as writer:
        for batch in batches(rows, _GROUP_ROWS):
            writer.write_table(pa.table(list(map(list, zip(*batch, strict=True))), schema=schema))
        writer.add_key_value_metadata({_ABOUT: json.dumps(about())})


def exported_columns(path: Path) -> list[str]:
    """Empty, unless we wrote the file."""
    with suppress(pa.ArrowException, OSError), path.open("rb") as file:
        facts = pq.read_metadata(file)
        return list(facts.schema.names) if _ABOUT in (facts.metadata or {}) else []
    return []
