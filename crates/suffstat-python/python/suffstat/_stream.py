"""Thinning a signal as it arrives."""

from typing import NamedTuple

import numpy as np

from . import _native
from ._arrays import Data, floats


class Settled(NamedTuple):
    """A sample that is kept for good."""

    row: int
    time: float
    values: list[float]


class Stream:
    """Takes samples one by one, and gives back those whose lines stay within `max_error` of every sample.

    `max_error` is a number, or one for each channel. So is `period`, with None for a channel that does
    not come round. NaN is a hole in its own channel. Memory is bounded.

    >>> import suffstat as ss
    >>> stream = ss.Stream(max_error=0.1)
    >>> kept = [one for value in [0, 1, 2, 3, 2, 1] for one in stream.push(value)] + stream.flush()
    >>> [one.row for one in kept]
    [0, 3, 5]
    """

    def __init__(self, max_error: Data, *, period: Data | None = None) -> None:
        bounds = np.ravel(floats(max_error, "`max_error`")).tolist()
        periods = [None] * len(bounds) if period is None else np.ravel(np.asarray(period, object)).tolist()
        self._native = _native.Stream(bounds, periods)
        self._pushed = 0

    def push(self, value: Data, time: float | None = None) -> list[Settled]:
        """Takes the next value, or one for each channel, and returns any samples that have settled."""
        values = np.ravel(floats(value, "`value`")).tolist()
        settled = self._native.push(self._pushed if time is None else time, values)
        self._pushed += 1
        return [Settled(*one) for one in settled]

    def flush(self) -> list[Settled]:
        """Settles all that it holds. Call it at the end."""
        return [Settled(*one) for one in self._native.flush()]
