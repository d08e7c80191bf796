"""Opening stored files."""

from typing import Any

from . import _native
from ._arrays import Data, Floats, Path
from ._fields import Kept
from ._live import LiveMap
from ._regression import Regression
from ._surfaces import Surface

_CLASSES = {_native.Kept: Kept, _native.Regression: Regression, _native.Surface: Surface}


def load(path: Path) -> Any:
    """Opens a file that a result or the command saved: a `Kept`, `Regression`, `Surface` or `LiveMap`."""
    native = _native.load(path)
    if isinstance(native, _native.LiveMap):
        return LiveMap._opened(native)
    return _CLASSES[type(native)](native, None)


def query(model: Regression | Surface | Path, at: Data, **options: Any) -> dict[str, Floats]:
    """`Regression.query` or `Surface.query`, also for the path of a model."""
    opened = model if isinstance(model, Regression | Surface) else load(model)
    if isinstance(opened, Kept):
        raise ValueError(f"{model} holds kept samples, not a model; use `restore`")
    return opened.query(at, **options)
