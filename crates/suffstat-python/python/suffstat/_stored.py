"""Opening stored files."""

from typing import Any

from . import _native
from ._arrays import Data, Floats, Path, floats, is_path
from ._fields import Kept
from ._live import LiveMap
from ._locating import Locatable, Location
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


class _Given(Locatable):
    """A map's file, or a mesh of another library."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def _as_map(self) -> _native.Map:
        if is_path(self._model):
            return _native.Map.read(self._model)
        vertices = getattr(self._model, "vertices", None)
        faces = getattr(self._model, "faces", getattr(self._model, "triangles", None))
        if isinstance(self._model, tuple) and len(self._model) == 2:
            vertices, faces = self._model
        if vertices is None or faces is None:
            raise ValueError("the map must be a surface, a mesh, `(vertices, faces)`, or the path of one")
        return _native.Map.of_mesh(floats(vertices, "the vertices"), floats(faces, "the faces"))


def locate(model: Any, points: Data, *columns: Data, **options: Any) -> Location:
    """`Surface.locate` in any map.

    That is a `Surface` or a `LiveMap`; a mesh, such as trimesh's, Open3D's or ``(vertices, faces)``; or the
    path of a saved model or of a .ply, .obj or .stl file with faces.
    """
    return (model if isinstance(model, Locatable) else _Given(model)).locate(points, *columns, **options)
