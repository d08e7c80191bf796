"""Curves and surfaces from contacts."""

import json
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native, _points
from ._arrays import Data, Floats, Path, floats, is_pandas, is_path
from ._locating import Locatable
from ._notes import Progress, watched
from ._regression import Kernel
from ._results import Picture, Result
from ._tables import is_frame, table


@dataclass(frozen=True, repr=False, eq=False)
class Mesh(Locatable):
    """Triangles, as ``trimesh.Trimesh(mesh.vertices, mesh.faces)`` takes them."""

    vertices: Floats
    """V×3."""
    faces: NDArray[np.int64]
    """F×3 indices of vertices, anticlockwise from outside."""
    std: Floats
    """The surface's standard deviation at each vertex."""

    def _as_map(self) -> _native.Map:
        return _native.Map.of_mesh(floats(self.vertices, "the vertices"), floats(self.faces, "the faces"))

    def __repr__(self) -> str:
        return f"<suffstat.Mesh: {len(self.vertices):,} vertices, {len(self.faces):,} faces>"


@dataclass(frozen=True, repr=False, eq=False)
class Contour:
    """One curve, with the inside on its left. A closed one ends on its first point."""

    points: Floats
    """N×2."""
    std: Floats
    """The curve's standard deviation at each point."""

    def __repr__(self) -> str:
        return f"<suffstat.Contour: {len(self.points):,} points>"


class Surface(Result, Locatable):
    """A curve (2-D) or a surface (3-D), with its uncertainty. `surface` and `load` give one."""

    kept: dict[str, Floats] | None = None
    """The kept contacts, as the columns of the command's ``--save-kept``; None if this was loaded."""
    poses: Floats | None = None
    """Each group's refined pose, as matrices along a first axis; None if this was loaded.

    Inputs that were given poses are a group each. A group that was given none has its correction here.
    """

    def _as_map(self) -> _native.Map:
        return _native.Map.of_surface(self._native)

    @property
    def dimension(self) -> int:
        """2 or 3."""
        return int(self._native.dimension())

    @property
    def indices(self) -> NDArray[np.int64] | None:
        """The input's row for each kept contact; None if this was loaded."""
        return None if self.kept is None else self.kept["index"].astype(np.int64)

    @property
    def obstacles(self) -> Floats:
        """The hits that the surface does not explain, such as a thin rod's, a row for each.

        They are in no mesh or contour, but `distance`, `cast` and `clear` heed them as points.
        """
        return np.asarray(self._native.obstacles())

    def mesh(
        self, *, resolution: int | None = None, max_std: float | None = None, whole: bool = False
    ) -> Mesh:
        """The mesh of a 3-D surface. The options are those of `surface`; without any, it is the fit's."""
        if self.dimension != 3:
            raise ValueError("a 2-D surface has `contours()`, not a mesh")
        return Mesh(*self._native.trace(locals()).arrays())

    def contours(
        self, *, resolution: int | None = None, max_std: float | None = None, whole: bool = False
    ) -> list[Contour]:
        """The contours of a 2-D surface. The options are those of `mesh`."""
        if self.dimension != 2:
            raise ValueError("a 3-D surface has a `mesh()`, not contours")
        arrays = self._native.trace(locals()).arrays()
        return [Contour(*arrays[first : first + 2]) for first in range(0, len(arrays), 2)]

    def query(
        self, at: Data, *, threads: int | None = None, progress: Progress = False, **dialect: str
    ) -> dict[str, Floats]:
        """The columns of the command's `query` at one point, or at each row of `at`.

        They are the coordinates; the field's ``"mean"`` and ``"std"``; ``"p_inside"``; the outward
        normal ``"nx"``, ``"ny"``, ``"nz"``; ``"distance"``, ``"distance_std"`` and the distance's gradient
        ``"gx"``, ``"gy"``, ``"gz"``; and ``"seen"``, which is 1 where a ray passed or a contact lies near.
        """
        with watched(locals()) as keywords:
            return dict(self._native.query(_places(at, **dialect), keywords))

    def distance(self, at: Data) -> Floats:
        """The signed distance from each point: positive outside, and NaN if no surface is found."""
        return np.asarray(self._native.distance(_places(at)))

    def cast(self, origins: Data, directions: Data) -> dict[str, Floats]:
        """Where rays first meet the surface. One origin, or one direction, may serve for all.

        The columns are ``"range"``, infinite for a miss; ``"range_std"``; the point met, ``"x"``, ``"y"``,
        ``"z"``; and the outward normal there, ``"nx"``, ``"ny"``, ``"nz"``. For a miss these are NaN.
        """
        return dict(self._native.cast(_rows(origins, "the origins"), _rows(directions, "the directions")))

    def clear(
        self, at: Data, to: Data | None = None, *, radius: Data | float = 0.0, risk: float = 0.01
    ) -> NDArray[np.bool_]:
        """Whether a sphere at each point, or its straight move from there to `to`, is clear.

        It is if all of it was seen, it holds no hit that stands, and the chance over the whole move that any
        surface reaches into it is at most `risk`. Without rays, only the space near contacts was seen.
        """
        starts = _rows(at, "the points")
        ends = starts if to is None else _rows(to, "the ends")
        return np.asarray(self._native.clear(starts, ends, floats(radius, "the radii").ravel(), risk))

    def suggest(
        self,
        count: int = 1,
        *,
        up: Data | None = None,
        floor: float | None = None,
        radius: float | None = None,
        reachable: Data | None = None,
    ) -> list[dict[str, Any]]:
        """Where to touch next, best first; fewer than `count` if no more can be reached.

        Each has a ``"point"``, its ``"std"`` and ``"information_nats"``, and a straight way to it that
        meets no believed solid: from ``"start"`` in the direction ``"approach"``. The way has room for a
        ball of this `radius`, by default the model's `probe_radius`. No approach rises along `up`, and no
        point is lower than the `floor`: the one given here or to the fit, or else the lowest contact.
        Points and starts lie in the box `reachable`, a pair of its low and high corners.
        """
        keywords = {"count": count, "floor": floor, "radius": radius} | _access(up, reachable)
        return list(json.loads(self._native.suggest(keywords)))

    def save(self, path: Path) -> None:
        """Saves the model as .json, or else its mesh (.ply, .obj, .stl) or its contours (.csv)."""
        (self._native if str(path).lower().endswith(".json") else self._native.trace({})).save(path)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws it, coloured by its uncertainty. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))


def _access(up: Data | None, reachable: Data | None) -> dict[str, Any]:
    given = {"up": up, "reachable": reachable}
    return {name: floats(it, f"`{name}`").ravel().tolist() for name, it in given.items() if it is not None}


def _rows(vectors: Data, what: str) -> Floats:
    return np.atleast_2d(floats(vectors, what))


def _places(at: Data, **dialect: str) -> _native.Table:
    is_table = is_path(at) or is_pandas(at) or is_frame(at)
    return table(at if is_table else np.atleast_2d(floats(at, "the points")), **dialect)


def surface(
    points: Data,
    normals: Data | None = None,
    origins: Data | None = None,
    hit: Data | None = None,
    *,
    groups: Data | None = None,
    floor: float | None = None,
    keep: int | str | None = None,
    max_loss: float | None = None,
    method: Literal["prune", "continuation", "direct"] = "prune",
    effort: Literal["fast", "normal", "max"] = "normal",
    seed: int = 0,
    kernel: Kernel | None = None,
    length_scale: float | None = None,
    signal_std: float | None = None,
    noise: Data | None = None,
    prior_mean: float | None = None,
    normal_noise: float | None = None,
    smooth: bool = False,
    orient: Literal["given", "outward"] = "given",
    probe_radius: float | None = None,
    viewpoint: Data | None = None,
    no_viewpoint: bool = False,
    free_space: Data | None = None,
    intrinsics: Data | None = None,
    depth_scale: float | None = None,
    poses: Data | None = None,
    pose_noise: Data | None = None,
    pcd_frame: Literal["sensor", "world"] | None = None,
    value: Data | None = None,
    level: float | None = None,
    coords: Any = None,
    noise_column: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    suggest: int | None = None,
    up: Data | None = None,
    reachable: Data | None = None,
    resolution: int | None = None,
    max_std: float | None = None,
    whole: bool = False,
    threads: int | None = None,
    progress: Progress = False,
) -> Surface:
    """Fits a curve or a surface, with its uncertainty, to 2-D or 3-D contacts.

    Parameters
    ----------
    points
        N×2 or N×3, a DataFrame, the path of a table or a cloud, or a list of such inputs.
    normals, origins, hit
        For each point: its outward normal, where its ray began, and False if the ray ended in the
        air. Of a DataFrame or a file they name columns, by default ``nx…``, ``ox…`` and ``hit``.
        Give rays in the order of time: a hit is discarded if later scans pass through its place.
    groups
        For each point, a label that the readings of one stroke, press or frame share; or their column, by
        default ``group``. Without it, groups are found from the origins and the order of the rows.
    floor
        Nothing lies below this height along `up`, by default the last axis. The surface is closed there.
    keep, max_loss, method, effort, seed
        Keep only the contacts that carry the most information, as in `select`.
    kernel, length_scale, signal_std, noise, prior_mean, normal_noise
        The model, as in `fit`. Numbers are estimated unless given.
    smooth
        Fit one smooth sheet, even where a thin wall or creases would explain the contacts better.
    orient
        Believe the signs of given normals, or turn them to the convex side.
    probe_radius
        The points are the centres of a ball tip of this radius. `suggest` leaves room for it.
    viewpoint, no_viewpoint, free_space
        One origin for all rays; ignore the one in a file; further points known to be outside.
    intrinsics, depth_scale
        With a camera, an input is an H×W depth image, whose values are divided by the scale. The camera is
        ``(fx, fy, cx, cy)`` or a 3×3 matrix: one for all, or one for each input; or the files of those.
    poses
        One for each input, from sensor to world: 4×4 or 3×4 matrices (3×3 in 2-D), rows
        ``tx ty tz qx qy qz qw``, or the files of those. Normals are turned to face that sensor.
    pose_noise
        How far each group's pose may be off: a length, or that and an angle in radians. By default it is
        estimated where groups overlap, and the result's `poses` are refined. 0 believes them.
    pcd_frame
        The frame of the points of a PCD that states a ``VIEWPOINT``, if they do not show it themselves.
    value, level
        The points measure a field, and the surface is where it has this level.
    coords, noise_column
        Further columns of a DataFrame or a file.
    decimal, encoding
        How a table is written, as for `thin`.
    suggest, up, reachable
        Put so many places to touch next in the report, as `Surface.suggest` gives them.
    resolution, max_std, whole
        The cells along the longest side; leave out surface less certain than this; keep what a
        one-sided scan only suggests.

    >>> import numpy as np, suffstat as ss
    >>> ball = np.random.default_rng(0).normal(size=(80, 3))
    >>> ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    >>> fitted = ss.surface(ball, normals=ball, resolution=16)
    >>> fitted.mesh().faces.shape[1], fitted.distance([0, 0, 1.5]).round(1)
    (3, array([0.5]))
    """
    given = dict(locals()) | _access(up, reachable)
    if noise is not None and np.ndim(noise) > 0:
        given |= {"noise": None, "noise_column": noise}
    if pose_noise is not None:
        given["pose_noise"] = floats(pose_noise, "`pose_noise`").ravel().tolist()
    contacts = _points.read(points, given)
    if is_path(free_space):
        given["free_space"] = _native.Points.read_places(free_space, contacts.dimension())
    elif free_space is not None:
        given["free_space"] = _points.read_one(free_space, {})
    with watched(given) as keywords:
        native = _native.fit_surface(contacts, keywords)
    fitted = Surface(native, native.report())
    fitted.kept, fitted.poses = native.kept(), native.poses()
    return fitted
