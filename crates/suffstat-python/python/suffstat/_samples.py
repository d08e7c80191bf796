"""Signals and images, from what users hold."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import Data, floats, is_pandas, is_path, names
from ._cells import INEXACT, cells, column_type, library
from ._frames import Skeleton, Slot
from ._notes import warn, watched
from ._tables import columns_of, is_frame

_READING = ("column", "time", "missing", "repeated_times", "decimal", "time_format", "encoding")
_NUMBERS = ("int", "uint", "float", "double", "halffloat", "decimal")


def _has_times(column: Any) -> bool:
    """Whether a pandas column or index is of a type for dates or durations."""
    return column.dtype.kind in "Mm" or str(column.dtype).startswith("period")


class _Signal:
    """A frame or an array on its way to the reader, which gives each column its role."""

    def __init__(self, data: Data, keywords: dict[str, Any]) -> None:
        self.data, self.keywords, self.library = data, dict(keywords), library(data)
        self.is_lone = not is_frame(data) and (bool(self.library) or np.ndim(data) == 1)
        if self.library or self.is_lone:
            self.own = columns_of(data if self.library else np.asanyarray(data))
        else:
            self.own = [(f"value{place}", column) for place, column in enumerate(np.asanyarray(data).T)]
        texts = ["value" if self.is_lone and label in (None, "") else str(label) for label, _ in self.own]
        wanted = keywords["column"] if is_frame(data) else texts
        has_numbers = any(str(column_type(own)).lower().startswith(_NUMBERS) for _, own in self.own)
        self.keywords["column"] = wanted
        self.columns = [
            (name, cells(column, name in (wanted or ()) or not has_numbers))
            for name, (_, column) in zip(texts, self.own, strict=True)
        ]

    def add(self, name: Any, column: _native.Cells) -> str:
        """Adds a column that is not the data's own, and returns its name in the table."""
        name = str(name)
        while any(name.lower() == other.lower() for other, _ in self.columns):
            name += "_"
        self.columns.append((name, column))
        return str(name)

    def add_time(self, time: Data) -> None:
        column = time if library(time) else np.asanyarray(time)
        if getattr(column, "ndim", 1) != 1 or len(column) != len(self.data):
            raise ValueError("`time` must be a column's name, or one time for each row")
        self.keywords["time"] = self.add(getattr(time, "name", None) or "time", cells(column, True))

    def read(self) -> _native.Samples:
        # The columns that were added come first, as an index does in a file.
        count = len(self.own)
        table = _native.Table.of_columns(self.columns[count:] + self.columns[:count], self.keywords)
        return _native.Samples.read(table, self.keywords)

    def read_with_index(self) -> _native.Samples:
        """An index of dates is the time. So is one of numbers, unless a column has a better claim."""
        index, is_open = self.data.index, self.keywords["time"] is None
        is_dated = any(_has_times(column) for _, column in self.own)
        is_numbers = index.dtype.kind in "iuf"
        if is_open and (_has_times(index) or is_numbers and index.name is not None and not is_dated):
            self.add_time(index)
        elif is_numbers and index.name is None:
            samples = self.read()
            # Joined frames repeat their row numbers, which are no times.
            is_counted = np.array_equal(index, np.arange(len(index)))
            is_joined = index.dtype.kind != "f" and not index.is_unique
            if not is_open or is_counted or is_joined or any("time" in role for role, _ in samples.columns()):
                return samples
            self.add_time(index)
        else:
            for level in map(index.get_level_values, range(index.nlevels)):
                column = (
                    cells(level, False) if _has_times(level) else _native.Cells.labels(list(map(str, level)))
                )
                self.add(level.name or "index", column)
        return self.read()

    def skeleton(self, samples: _native.Samples, is_time_named: bool) -> Skeleton:
        rows, added = samples.rows(), len(self.columns) - len(self.own)
        in_pandas = self.library == "pandas"
        index, slots, places = self.data.index[rows] if in_pandas else None, [], []
        for role, place in samples.columns():
            if place is None or place < added:
                continue
            label, column = self.own[place - added]
            if role == "number":
                slots.append(Slot(label, column_type(column)))
            elif in_pandas and role == "time" and (is_time_named or _has_times(column)):
                index = self.data.iloc[rows, [place - added]].set_index([label]).index
                continue
            else:
                held = column.gather(rows) if self.library == "polars" else column.take(rows)
                slots.append(Slot(label, None, held.array if in_pandas else held, "time" in role))
            places.append(place - added)
        labels = self.data.columns[places] if in_pandas and not self.is_lone else None
        return Skeleton(self.library, slots, self.is_lone, index, labels)


def read(data: Data, given: dict[str, Any]) -> tuple[_native.Samples, Skeleton | None]:
    """`given` holds the keywords of the call. The skeleton gives a restoration the form of the data."""
    keywords = {name: given.get(name) for name in _READING} | {"column": names(given.get("column"))}
    time, missing = keywords["time"], keywords["missing"]
    is_named = time is not None and (is_path(data) or isinstance(time, str | int | np.integer))
    keywords["time"] = str(time) if is_named else None
    if is_path(data):
        return _native.Samples.read(_native.Table.at(data, {}), keywords), None
    if library(data) == "pandas" and not hasattr(data, "index"):
        import pandas as pd

        data = pd.Series(data)
    dtype = getattr(data, "dtype", None)
    if isinstance(missing, float) and str(dtype) == "float32":
        keywords["missing"] = float(np.float32(missing))
    if not library(data):
        if keywords["column"] is not None or is_named and time != "none":
            raise ValueError("`column` and the name of a `time` are for files and frames")
        values = floats(data, "the samples")
        is_large = values.ndim == 1 and str(dtype).endswith("int64") and (abs(values) >= INEXACT).any()
        if time is None and not is_large:
            return _read_array(values, dtype, keywords), None
        if values.ndim not in (1, 2):
            raise ValueError(f"with `time`, the samples have the shape N or N×C, not {values.shape}")
        data = data if is_large else values
    signal = _Signal(data, keywords)
    if time is not None and not is_named:
        signal.add_time(time)
    samples = signal.read_with_index() if signal.library == "pandas" else signal.read()
    is_plain = not signal.library and not is_large
    return samples, None if is_plain else signal.skeleton(samples, is_named)


def _read_array(values: Any, dtype: Any, keywords: dict[str, Any]) -> _native.Samples:
    if isinstance(keywords["missing"], str | list | tuple | dict):
        raise ValueError("`missing` can be a word, or several, only in a file or a frame; use NaN")
    if values.ndim == 2 and values.shape[1] <= 4 < values.shape[0]:
        warn(f"took an array of shape {values.shape} for an image; for a signal's channels, give `time`")
    stored = (dtype.kind, 8 * dtype.itemsize) if isinstance(dtype, np.dtype) else None
    return _native.Samples.of_array(values, {"missing": keywords["missing"], "type": stored})


def read_guide(guide: Data | None) -> _native.Samples | None:
    return None if guide is None else read(guide, {})[0]


def run(
    job: Callable[[_native.Samples, dict[str, Any]], Any], given: dict[str, Any]
) -> tuple[Any, Skeleton | None]:
    """Runs a job on a call's `data`, with its other arguments as keywords."""
    samples, skeleton = read(given["data"], given)
    with watched(given | {"guide": read_guide(given["guide"])}) as keywords:
        return job(samples, keywords), skeleton


def per_column(given: Data, data: Data) -> list[tuple[str | None, str]]:
    """Values, each with the label that it is for, if it has one."""
    is_labelled = is_pandas(given) and (
        type(given.index).__name__ != "RangeIndex" or set(given.index) <= set(getattr(data, "columns", []))
    )
    if isinstance(given, Mapping) or is_labelled:
        return [(str(label), str(value)) for label, value in given.items()]
    return [] if given is None else [(None, str(value)) for value in np.ravel(np.asarray(given, object))]
