"""A surface that changes reading by reading."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from . import _points
from ._arrays import Data, Path, floats, is_pandas, is_path
from ._surfaces import Surface


@dataclass(frozen=True, eq=False)
class Insertion:
    """What `LiveMap.insert` did."""

    ids: NDArray[np.int64]
    """For each point, the contact that it became or joined; -1 if it missed, had no return or was refused."""
    forgotten: NDArray[np.int64]
    """The contacts that were seen to have gone, or were evicted, which may include some of `ids`."""


class LiveMap(Surface):
    """A `Surface` for a control loop. It starts empty, finds its own scale, and follows what moves.

    Parameters
    ----------
    dimension, noise
        2 or 3, and the standard deviation of a contact.
    capacity
        The most clusters. Beyond it, those that carry least information are evicted. It bounds the free
        space too, of which the farthest from the sensor is forgotten first.
    lambda_, outlier_gate
        Refuse a contact that is worth no more than so many nats, or that lies more than so many
        predicted standard deviations off the surface.
    probe_radius
        The points are the centres of a ball tip of this radius. Each needs a normal or an origin.

    >>> import numpy as np, suffstat as ss
    >>> live = ss.LiveMap(dimension=2, noise=0.01)
    >>> wall = np.c_[np.full(50, 2.0), np.linspace(-1, 1, 50)]
    >>> inserted = live.insert(wall, origins=[0, 0])
    >>> live.distance([0.5, 0]).round(1)
    array([1.5])
    """

    def __init__(
        self,
        dimension: int,
        noise: float,
        capacity: int | None = None,
        *,
        lambda_: float | None = None,
        outlier_gate: float | None = None,
        probe_radius: float | None = None,
    ) -> None:
        self._map = native.LiveMap(locals())
        self.report = {}

    @classmethod
    def _opened(cls, stored: native.LiveMap) -> "LiveMap":
        live = cls.__new__(cls)
        live._map, live.report = stored, {}
        return live

    @property
    def _native(self) -> Any:
        """Taken for each call: one that was kept would make the next insertion copy what it alters."""
        return self._map.surface()

    def insert(
        self,
        points: Data,
        normals: Data | None = None,
        origins: Data | None = None,
        hit: Data | None = None,
        *,
        groups: Data | None = None,
        noise: Data | float | None = None,
        intrinsics: Data | None = None,
        depth_scale: float | None = None,
        pose: Data | None = None,
        pcd_frame: Literal["sensor", "world"] | None = None,
        threads: int | None = None,
    ) -> Insertion:
        """Takes the readings of one moment: one point, many as `surface` takes them, or a depth image.

        With `intrinsics`, `points` is an H×W depth image or its file, and the `ids` have that shape. Each
        small square of pixels that lie on one plane becomes one contact. `pose` leads from the sensor's frame
        to the map's, for points too, whose rays then begin at its position unless they have `origins`.

        The readings of one of the `groups`, such as a stroke, have one vote on whether a contact has gone.
        `noise` is these readings' own, in place of the map's: one for all, one for each, or a column's name.
        A miss needs an origin. A point that is not finite is a beam with no return, and is passed over.
        After an error the map is unchanged.
        """
        if intrinsics is not None:
            if not all(extra is None for extra in (normals, origins, hit, groups, noise)):
                raise ValueError("a depth image takes only `intrinsics`, `depth_scale` and `pose`")
            keywords = _points.camera_of(locals()) | {"pose": _points.numbers_or_paths(pose, "`pose`")}
            depths = points if is_path(points) else floats(points, "the depths")
            return Insertion(*self._map.insert_frame(depths, keywords | {"threads": threads}))
        if not (is_path(points) or is_pandas(points)):
            points = np.atleast_2d(floats(points, "the points"))
            normals = None if normals is None else np.atleast_2d(normals)
            hit = None if hit is None else np.atleast_1d(hit)
            if groups is not None and np.ndim(groups) == 0:
                groups = [groups] * len(points)
        if isinstance(noise, Real) and not is_path(points):
            noise = np.full(len(points), noise, dtype=float)
        given = {"normals": normals, "origins": origins, "hit": hit, "groups": groups, "noise_column": noise}
        readings = _points.read_one(points, given)
        if pose is not None:
            readings = native.Points.join([readings], {"poses": _points.numbers_or_paths(pose, "`pose`")})
        return Insertion(*self._map.insert(readings, {"threads": threads, "pcd_frame": pcd_frame}))

    def remove(self, ids: Data) -> int:
        """Takes out the contact with this id, or with each of these. Returns how many were there."""
        given = np.ravel(ids)
        if given.size and given.dtype.kind not in "iu":
            raise ValueError("ids are the whole numbers that `insert` gave")
        return self._map.remove(given[given >= 0].tolist())

    def snapshot(self) -> Surface:
        """The surface as it is now, which later changes leave alone. It is cheap to take."""
        return Surface(self._native, None)

    def save(self, path: Path) -> None:
        """Saves the whole map as .json, for `load` to go on with, or else its mesh or contours."""
        if str(path).lower().endswith(".json"):
            self._map.save(path)
        else:
            super().save(path)

    def __len__(self) -> int:
        return self._map.count()

    def __repr__(self) -> str:
        return f"<suffstat.LiveMap: {self.dimension}-D, {len(self):,} contacts>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_map": self._map.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _map=native.from_json(state["_map"]))
