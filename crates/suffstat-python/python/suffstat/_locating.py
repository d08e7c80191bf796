"""Where some points lie in a map."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native, _points
from ._arrays import Data, Floats


@dataclass(frozen=True, repr=False, eq=False)
class Location:
    """The pose of some points, as `locate` finds it."""

    pose: Floats
    """The homogeneous matrix from the points' frame to the map's: 4×4, or 3×3 in 2-D."""
    covariance: Floats
    """Of a small motion on the right of `pose`, in the points' own frame: the translation, and then the
    rotation vector or the angle, in radians. It is wide along any direction that the points do not fix."""
    alternatives: Floats
    """The matrices of the other poses that a search found to fit nearly as well, along a first axis."""
    report: dict[str, Any]
    """What the command prints with ``--json``."""
    _summary: str = field(default="")

    @property
    def std(self) -> Floats:
        """The roots of the covariance's diagonal."""
        return np.sqrt(np.diag(self.covariance))

    def __repr__(self) -> str:
        return self._summary


class Locatable:
    """What points can be located in."""

    def _as_map(self) -> _native.Map:
        raise NotImplementedError

    def locate(
        self,
        points: Data,
        normals: Data | None = None,
        origins: Data | None = None,
        hit: Data | None = None,
        *,
        guess: Data | None = None,
        noise: Data | None = None,
        probe_radius: float | None = None,
        intrinsics: Data | None = None,
        depth_scale: float | None = None,
        poses: Data | None = None,
        coords: Any = None,
        decimal: str | None = None,
        encoding: str | None = None,
        threads: int | None = None,
    ) -> Location:
        """The pose that puts points on this map, with its covariance. Those that are not on it have no say.

        Parameters
        ----------
        points, normals, origins, hit, intrinsics, depth_scale, poses, coords, decimal, encoding
            The points in a frame of their own, as `surface` takes them. Measured normals help, and origins
            tell the two faces of a wall apart.
        guess
            A pose to start from: a matrix, ``(tx, ty, tz, qx, qy, qz, qw)``, or in 2-D ``(x, y, radians)``.
            Without it, or if it leads to a poor fit, all poses are searched.
        noise
            The std of a point, or of each. By default it is the map's. It is raised if they scatter more.
        probe_radius
            The points are the centres of a ball tip of this radius.
        """
        given = dict(locals()) | {"guess": _points.numbers_or_paths(guess, "`guess`")}
        if noise is not None and (isinstance(noise, str) or np.ndim(noise) > 0):
            given |= {"noise": None, "noise_column": noise}
        found, covariance, report = self._as_map().locate(_points.read(points, given), given)
        return Location(found[0], covariance, found[1:], json.loads(report.json), report.summary)
