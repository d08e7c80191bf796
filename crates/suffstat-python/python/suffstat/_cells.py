"""One column of a frame, in whatever library, as the cells that the reader takes."""

from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Data, floats

# From this size on, a double does not hold every whole number.
INEXACT = 2**53


def library(data: Data) -> str:
    """The package that the data's type is from: ``pandas``, ``polars``, ``pyarrow`` or another."""
    packages = (base.__module__.partition(".")[0] for base in type(data).__mro__)
    return next((name for name in packages if name in ("pandas", "polars", "pyarrow")), "")


def column_type(column: Data) -> Any:
    return column.type if library(column) == "pyarrow" else getattr(column, "dtype", None)


def _is_null(cell: Any) -> bool:
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell


def _objects(column: Data) -> list[Any]:
    return list(column.to_pylist() if library(column) == "pyarrow" else column)


def _times(ticks: NDArray[Any], ahead: list[int] | None = None) -> _native.Cells:
    unit, count = np.datetime_data(ticks.dtype)
    if unit in ("Y", "M", "ps", "fs", "as", "generic"):
        unit, count = "D" if unit in ("Y", "M") else "ns", 1
    ticks = ticks.astype(f"{ticks.dtype.kind}8[{count}{unit}]")
    nanoseconds = int(np.timedelta64(count, unit) / np.timedelta64(1, "ns"))  # type: ignore[call-overload]
    return _native.Cells.times(ticks.view(np.int64), nanoseconds, ticks.dtype.kind == "m", ahead)


def _pandas_times(column: Any) -> _native.Cells:
    import pandas as pd

    if column.dtype.kind == "m":
        return _times(pd.TimedeltaIndex(column).to_numpy())
    is_period = isinstance(column.dtype, pd.PeriodDtype)
    index = pd.PeriodIndex(column).to_timestamp() if is_period else pd.DatetimeIndex(column)
    if index.tz is None:
        return _times(index.to_numpy())
    utc = index.tz_convert(None)
    return _times(
        utc.to_numpy(), (index.tz_localize(None) - utc).total_seconds().fillna(0).astype(int).tolist()
    )


def _of_objects(objects: list[Any], counts_truths: bool) -> _native.Cells:
    filled = [cell for cell in objects if not _is_null(cell)]
    texts = ["" if _is_null(cell) else str(cell) for cell in objects]
    if all(isinstance(cell, bool | np.bool_) for cell in filled):
        truths = [np.nan if _is_null(cell) else float(cell) for cell in objects]
        return _native.Cells.numbers(np.array(truths)) if counts_truths else _native.Cells.written(texts)
    if all(isinstance(cell, timedelta) for cell in filled):
        return _times(np.array([None if _is_null(cell) else cell for cell in objects], "m8[us]"))
    if any(isinstance(cell, Real | Decimal | date | np.datetime64) for cell in filled):
        return _native.Cells.written(texts)
    return _native.Cells.labels(texts)


def cells(column: Data, counts_truths: bool) -> _native.Cells:
    """True and False are text, unless `counts_truths` makes them 1 and 0."""
    origin, dtype = library(column), column_type(column)
    if origin == "pandas" and (column.dtype.kind in "Mm" or str(dtype).startswith("period")):
        return _pandas_times(column)
    if origin == "pandas" and column.dtype.kind in "iuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = np.asanyarray(column.to_numpy(zero_copy_only=False) if origin == "pyarrow" else column)
    if values.ndim != 1:
        raise ValueError(f"a column must have one value for each row, not the shape {values.shape}")
    if values.dtype.kind in "Mm":
        # Both libraries hand over zoned times in UTC.
        is_zoned = getattr(dtype, "time_zone", None) or getattr(dtype, "tz", None)
        return _times(values, [] if is_zoned else None)
    if values.dtype.kind in "iuf":
        numbers = floats(values, "a column")
        is_whole = values.dtype.kind != "f" or "int" in str(dtype).lower()
        if not (is_whole and (abs(numbers) >= INEXACT).any()):
            return _native.Cells.numbers(numbers)
    is_masked = isinstance(column, np.ma.MaskedArray)
    return _of_objects(column.tolist() if is_masked else _objects(column), counts_truths)
