"""Parquet in batches by pyarrow, which hands them over several times faster than DuckDB."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec

import pandas as pd

from glmlite.frame.reading.database import damaged
from glmlite.frame.reading.sources import Kind, Source


def can_read(kinds: Mapping[str, Kind]) -> bool:
    """Whether pyarrow is installed, and the columns are of the plain kinds."""
    return "other" not in kinds.values() and find_spec("pyarrow") is not None


def batches(source: Source, kinds: Mapping[str, Kind], rows: int) -> Iterator[pd.DataFrame]:
    """These columns, as these kinds."""
    import pyarrow as pa
    from pyarrow import parquet

    types = {"integer": pa.int64(), "logical": pa.bool_()}
    types["text"] = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema({name: types.get(kind, pa.float64()) for name, kind in kinds.items()})
    try:
        stored = parquet.read_schema(source.path).names
        names = [stored[source.fields[name]] for name in kinds]
        text = [name for name, kind in zip(names, kinds.values(), strict=True) if kind == "text"]
        # Without a buffer size, a whole row group is held at once, however large.
        with parquet.ParquetFile(
            source.path, read_dictionary=text, buffer_size=1 << 20, pre_buffer=False
        ) as file:
            for batch in file.iter_batches(rows, columns=names, use_threads=False):
                if not names:
                    yield pd.DataFrame(index=pd.RangeIndex(len(batch)))
                    continue
                columns = [
                    batch[name].cast(type, safe=False)
                    for name, type in zip(names, schema.types, strict=True)
                ]
                yield pa.table(columns, schema=schema).to_pandas(
                    split_blocks=True,
                    use_threads=False,
                    types_mapper={pa.bool_(): pd.BooleanDtype()}.get,
                )
    except (pa.ArrowException, OSError) as error:
        raise damaged(source.path, error) from None
