"""Tables, from paths, arrays, and the frames of pandas, polars and Arrow."""

from datetime import date
from typing import Any

import numpy as np

from . import _native
from ._arrays import Data, floats, holds_date_objects, is_dated, is_path
from ._cells import cells, library


def is_frame(data: Data) -> bool:
    """Whether it is a table of named columns."""
    return bool(library(data)) and hasattr(type(data), "columns")


def columns_of(data: Data) -> list[tuple[Any, Any]]:
    """Each label and column of a frame, or those of a lone column."""
    if not is_frame(data):
        return [(getattr(data, "name", None), data)]
    if library(data) == "pandas":
        return list(data.items())
    if library(data) == "polars":
        return [(column.name, column) for column in data.get_columns()]
    return list(zip(data.schema.names, data.columns, strict=True))


def table_of(columns: list[tuple[Any, Any]], dialect: dict[str, Any]) -> _native.Table:
    """A table of these labels and columns."""
    return _native.Table.of_columns([(str(label), cells(column, True)) for label, column in columns], dialect)


def table(
    data: Data,
    *,
    decimal: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    missing: Data | None = None,
) -> _native.Table:
    """A table with a row for each place."""
    dialect = {"decimal": decimal, "time_format": time_format, "encoding": encoding, "missing": missing}
    if is_path(data):
        return _native.Table.at(data, dialect)
    if isinstance(data, date | np.datetime64):
        data = [data]
    if isinstance(data, list | tuple) and data and isinstance(data[0], np.datetime64):
        data = np.array(data)
    if is_frame(data) or isinstance(getattr(data, "name", None), str) and data.name:
        return table_of(columns_of(data), dialect)
    if is_dated(data) or holds_date_objects(data):
        return _native.Table.of_columns([("time", cells(data, True))], dialect)
    return _native.Table.of_array(np.atleast_1d(floats(data, "the points")))


def times(at: Data, dialect: dict[str, Any]) -> _native.Table:
    """A table of times. Whole numbers keep all their digits."""
    if is_path(at) or is_frame(at):
        return table(at, **dialect)
    column = at if library(at) else np.ravel(at)
    return _native.Table.of_columns([("time", cells(column, True))], dialect)
