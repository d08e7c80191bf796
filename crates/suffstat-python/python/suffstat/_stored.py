"""Opening stored files."""

from typing import Any

from . import _native
from ._arrays import Data, Floats, Path
from ._fields import Kept
from ._live import LiveMap
from ._placement import Placement
from ._regression import Regression
from ._surfaces import Surface

_CLASSES = {
    _native.Kept: Kept,
    _native.Regression: Regression,
    _native.Surface: Surface,
    _native.Placement: Placement,
}


def load(path: Path) -> Any:
    """Opens a file that was saved: a `Kept`, `Regression`, `Placement`, `Surface` or `LiveMap`."""
    native = _native.load(path)
    if isinstance(native, _native.LiveMap):
        return LiveMap._opened(native)
    return _CLASSES[type(native)](native, None)


def query(model: Regression | Placement | Surface | Path, at: Data, **options: Any) -> dict[str, Floats]:
    """A model's own `query`, also for the path of a model."""
    opened = model if isinstance(model, Regression | Placement | Surface) else load(model)
    if isinstance(opened, Kept):
        raise ValueError(f"{model} holds kept samples, not a model; use `restore`")
    return opened.query(at, **options)
