"""Giving a restored signal back as the kind of table that it came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._arrays import Floats


def _exact(column: _native.Column) -> list[int | None]:
    return [int(cell) if cell else None for cell in column.cells or []]


def _is_integer(dtype: Any) -> bool:
    return str(dtype).lower().startswith(("int", "uint"))


@dataclass(frozen=True)
class Slot:
    """One column of a frame: a channel, of which only the type is held, or else the column itself."""

    label: Any
    dtype: Any
    held: Any = None
    is_time: bool = False


@dataclass(frozen=True)
class Skeleton:
    """All of a frame, or of a lone column, but its channels."""

    library: str
    slots: list[Slot]
    is_lone: bool
    index: Any = None
    labels: Any = None

    def with_values(self, restored: _native.Restored) -> Any:
        channels = (column for column in restored.columns() if column.role == "number")
        return self._built(
            [
                (slot, self._channel(slot, next(channels)) if slot.held is None else slot.held)
                for slot in self.slots
            ]
        )

    def with_figures(self, figures: Floats) -> Any:
        """With one of these columns for each channel, and no text."""
        columns = iter(figures.reshape(len(figures), -1).T)
        slots = [slot for slot in self.slots if slot.held is None or slot.is_time]
        return self._built([(slot, next(columns) if slot.held is None else slot.held) for slot in slots])

    def _channel(self, slot: Slot, column: _native.Column) -> Any:
        values: Any = column.values if column.cells is None else _exact(column)
        dtype = slot.dtype if _is_integer(slot.dtype) else None
        if self.library == "polars":
            import polars as pl

            made = pl.Series(values=values, dtype=None if column.cells is None else dtype, nan_to_null=True)
            return made if dtype is None else made.cast(dtype)
        if self.library == "pyarrow":
            import pyarrow as pa

            return pa.array(values, dtype, from_pandas=True)
        if dtype is None or isinstance(dtype, np.dtype) and np.isnan(np.asarray(column.values)).any():
            return np.array(values)
        if self.library != "pandas" or isinstance(dtype, np.dtype):
            return np.array(values, dtype)
        import pandas as pd

        return pd.array(values, dtype)

    def _built(self, columns: list[tuple[Slot, Any]]) -> Any:
        if self.library == "polars":
            import polars as pl

            named = [pl.Series(slot.label or "", column) for slot, column in columns]
            return named[0] if self.is_lone else pl.DataFrame(named)
        if self.library == "pyarrow":
            import pyarrow as pa

            if self.is_lone:
                return pa.array(columns[0][1])
            return pa.table([column for _, column in columns], [slot.label for slot, _ in columns])
        if self.library != "pandas":
            return columns[0][1] if self.is_lone else np.column_stack([column for _, column in columns])
        import pandas as pd

        if self.is_lone:
            return pd.Series(columns[0][1], self.index, name=columns[0][0].label)
        frame = pd.DataFrame({place: column for place, (_, column) in enumerate(columns)}, self.index)
        labels = [slot.label for slot, _ in columns]
        frame.columns = self.labels if len(labels) == len(self.labels) else labels
        return frame


def _typed(column: _native.Column) -> Any:
    """A stored column's cells as pandas would read them."""
    import pandas as pd

    cells = pd.Index([cell or None for cell in column.cells or []], name=column.name)
    if column.role == "label":
        return cells
    if set(cells) <= {"True", "False"}:
        return cells == "True"
    # Other forms of dates stay text, as pandas might read them otherwise than we did.
    readers = [pd.to_numeric] if column.role == "time" or not cells.str.match(r"0\d").any() else []
    for is_utc in (False, True) if column.role == "time" else ():
        readers.append(lambda texts, utc=is_utc: pd.to_datetime(texts, format="ISO8601", utc=utc))
    for read in readers:
        try:
            return read(cells)
        except ValueError:
            continue
    return cells


def stored_skeleton(restored: _native.Restored) -> Skeleton | None:
    """That of a file, in pandas, if it has more than numbers and pandas is installed."""
    time = restored.times()
    columns = [column for column in restored.columns() if not column.role.startswith("time")]
    if time is None and all(column.cells is None for column in columns):
        return None
    try:
        import pandas as pd
    except ImportError:
        return None

    def slot(column: _native.Column) -> Slot:
        if column.role != "number":
            return Slot(column.name, None, pd.Series(_typed(column)).array)
        if column.cells is None:
            return Slot(column.name, None)
        return Slot(column.name, pd.array(_exact(column)).dtype)

    slots = [slot(column) for column in columns]
    index = None if time is None else _typed(time)
    return Skeleton("pandas", slots, len(slots) == 1, index, [slot.label for slot in slots])
