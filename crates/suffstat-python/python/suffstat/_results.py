"""What every result has: a report, a summary, and a picture."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _native


@dataclass(frozen=True, repr=False)
class Picture:
    """A plot, as the bytes of a PNG or an SVG file. A notebook shows it inline."""

    data: bytes

    def _repr_png_(self) -> bytes | None:
        return self.data if self.data.startswith(b"\x89PNG") else None

    def _repr_svg_(self) -> str | None:
        return None if self._repr_png_() else self.data.decode()

    def __repr__(self) -> str:
        return f"<Picture: {'PNG' if self._repr_png_() else 'SVG'}, {len(self.data):,} bytes>"


class Result:
    """A native result. It pickles as the text of its stored file."""

    def __init__(self, native: Any, report: _native.Report | Callable[[], _native.Report] | None) -> None:
        self._native, self._describe = native, report

    def _described(self) -> _native.Report | None:
        return self._describe() if callable(self._describe) else self._describe

    @cached_property
    def report(self) -> dict[str, Any]:
        """What the command prints with ``--json``; empty if this was loaded from a file."""
        described = self._described()
        return dict(json.loads(described.json)) if described else {}

    @cached_property
    def _summary(self) -> str | None:
        described = self._described()
        return described.summary if described else None

    def __repr__(self) -> str:
        return self._summary or f"<suffstat.{type(self).__name__}>"

    def __getstate__(self) -> dict[str, Any]:
        described = {"report": self.report, "_summary": self._summary, "_describe": None}
        return self.__dict__ | described | {"_native": self._native.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _native=_native.from_json(state["_native"]))
