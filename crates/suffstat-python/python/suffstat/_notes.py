"""Notes as warnings, and progress."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = bool | Callable[[str, float], object]


class Note(UserWarning):
    """A choice made on your behalf, such as normals that were estimated or rows that were sorted."""


def warn(text: str) -> None:
    """Warns at the line that called into this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Note, stacklevel=level)


def _show(stage: str, share: float) -> None:
    print(f"\r{stage:>12} {share:4.0%}", end="", file=sys.stderr, flush=True)


@contextmanager
def watched(keywords: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The keywords, with `progress` as a function or None."""
    progress = keywords.get("progress")
    try:
        yield keywords | {"progress": _show if progress is True else progress or None}
    finally:
        if progress is True:
            print("\r" + 17 * " ", end="\r", file=sys.stderr, flush=True)
