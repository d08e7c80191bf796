"""Whatever users hold, as arrays of doubles."""

import os
import sys
from datetime import date
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Path = str | os.PathLike[str]
# An array, a nested list, a pandas, polars or Arrow object, or a path.
Data = Any


def is_path(data: Data) -> TypeGuard[Path]:
    return isinstance(data, str | os.PathLike)


def is_pandas(data: Data) -> bool:
    """Whether it is a Series or a DataFrame. pandas is never imported for this."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def floats(data: Data, what: str) -> Floats:
    """The data as doubles, with NaN for whatever is masked or missing."""
    kinds = [dtype.kind for dtype in data.dtypes] if is_pandas(data) and data.ndim == 2 else []
    try:
        data = data if is_pandas(data) else np.asanyarray(data)
        if not set(kinds or [data.dtype.kind]) <= set("biufO"):
            raise TypeError("they hold dates, text or complex numbers")
        if is_pandas(data):
            data = data.astype(np.float64).to_numpy()
        # A field of a packed record is not aligned.
        filled = np.asarray(np.ma.filled(data.astype(np.float64, copy=False), np.nan))
        return np.require(filled, requirements=["C", "A"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be an array of real numbers: {error}") from None


def names(columns: Any) -> list[str] | None:
    """One or several names or numbers of columns."""
    if columns is None:
        return None
    return [str(name) for name in ([columns] if np.ndim(columns) == 0 else columns)]


def is_dated(data: Data) -> bool:
    """Whether an array, an index or a column holds dates."""
    return getattr(getattr(data, "dtype", None), "kind", "") == "M"


def holds_date_objects(data: Data) -> bool:
    """Whether it is a date, a datetime or a Timestamp, or a flat sequence of them."""
    if isinstance(data, list | tuple) or getattr(data, "dtype", None) == "O" and data.ndim == 1:
        data = next(iter(data), None)
    return isinstance(data, date)
