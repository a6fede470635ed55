"""What pyarrow adds for Parquet: batches several times faster than DuckDB's, and factor levels."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd

from glmlite.frame.coercion import all_levels
from glmlite.frame.reading.database import damaged
from glmlite.frame.reading.sources import Kind, Source


def can_read(kinds: Mapping[str, Kind]) -> bool:
    """Whether the columns are all of the plain kinds."""
    return "other" not in kinds.values()


def batches(source: Source, kinds: Mapping[str, Kind], rows: int) -> Iterator[pd.DataFrame]:
    """These columns, as these kinds."""
    import pyarrow as pa

    types = {"integer": pa.int64(), "logical": pa.bool_()}
    types["text"] = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema({name: types.get(kind, pa.float64()) for name, kind in kinds.items()})
    text = [name for name, kind in kinds.items() if kind == "text"]
    for batch in _batches(source, list(kinds), text, rows):
        if not kinds:
            yield pd.DataFrame(index=pd.RangeIndex(len(batch)))
            continue
        pairs = zip(batch.columns, schema.types, strict=True)
        table = pa.table([column.cast(type, safe=False) for column, type in pairs], schema=schema)
        nullable = {pa.bool_(): pd.BooleanDtype()}
        yield table.to_pandas(split_blocks=True, use_threads=False, types_mapper=nullable.get)


def factor_type(sources: Sequence[Source], name: str) -> pd.CategoricalDtype | None:
    """The levels of a text column that was saved as a pandas categorical or an R factor."""
    import pyarrow as pa

    levels: tuple[str, ...] = ()
    for source in sources:
        field = _schema(source).field(source.fields[name])
        # Polars marks its own categoricals, whose order in the file means nothing.
        if not pa.types.is_dictionary(field.type) or field.metadata:
            return None
        for batch in _batches(source, [name], [name], 1 << 20):
            levels = all_levels(levels, tuple(batch[0].dictionary.to_pylist()))
    return pd.CategoricalDtype(list(levels), field.type.ordered)


def _schema(source: Source) -> Any:
    from pyarrow import parquet

    with _naming(source):
        return parquet.read_schema(source.path)


def _batches(source: Source, names: list[str], coded: list[str], rows: int) -> Iterator[Any]:
    from pyarrow import parquet

    stored = _schema(source).names
    names, coded = ([stored[source.fields[name]] for name in some] for some in (names, coded))
    # Without a buffer size, a whole row group is held at once, however large.
    options = {"read_dictionary": coded, "buffer_size": 1 << 20, "pre_buffer": False}
    with _naming(source), parquet.ParquetFile(source.path, **options) as file:
        for batch in file.iter_batches(rows, columns=names, use_threads=False):
            yield batch.select(names)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise damaged(source.path, error) from None
