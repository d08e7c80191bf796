"""Contacts and rays, from what users hold."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import Data, Floats, floats, is_pandas, is_path, names

_USUAL_PREFIXES = {"coords": "", "normals": "n", "origins": "o"}
_EXTRAS = ("normals", "origins", "hit", "groups", "noise_column", "value")


def _is_named(columns: Any) -> bool:
    return columns is not None and np.asarray(columns).dtype.kind == "U"


def _is_missing(label: Any) -> bool:
    """None, or what does not equal itself: NaN, NaT, and pandas' NA, whose comparisons give NA."""
    is_itself = label == label
    return label is None or not (isinstance(is_itself, bool | np.bool_) and is_itself)


def _group_numbers(labels: Data) -> Floats:
    """Labels of any type as numbers, with NaN for those that are missing."""
    numbers: dict[Any, int] = {}
    entries = np.asarray(labels, dtype=object)
    found = [
        np.nan if _is_missing(label) else numbers.setdefault(label, len(numbers)) for label in entries.flat
    ]
    return np.reshape(np.array(found, dtype=float), entries.shape)


def _are_labels(columns: Any, frame: Any) -> bool:
    numbers = np.asarray(columns)
    is_few = numbers.dtype.kind in "iu" and numbers.ndim <= 1 and numbers.size <= 3
    return is_few and numbers.size != len(frame) and all(number in frame.columns for number in numbers.flat)


def _arrays_of(frame: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The frame's columns for each role: those named, or else those with the usual names."""
    by_name = {str(name).lower(): name for name in frame.columns}
    axes = [axis for axis in "xyz" if axis in by_name]
    roles = {role: [prefix + axis for axis in axes] for role, prefix in _USUAL_PREFIXES.items()} | {
        "hit": ["hit"],
        "groups": ["group"],
    }
    arrays = {}
    for role in ("coords", *_EXTRAS):
        usual = roles.get(role, [])
        # Whole numbers are labels, unless they could be the one origin of all rays.
        is_numbered = role != "origins" and _are_labels(given.get(role), frame)
        # A list of texts names columns, unless it is each point's group.
        is_named = isinstance(given.get(role), str) if role == "groups" else _is_named(given.get(role))
        if not (is_numbered or is_named):
            is_there = given.get(role) is None and usual and all(name in by_name for name in usual)
            wanted = usual if is_there else None
        else:
            wanted = [name.lower() for name in names(given[role]) or []]
        if wanted is None or wanted == ["none"]:
            arrays[role] = given.get(role) if wanted is None else None
        elif absent := [name for name in wanted if name not in by_name]:
            raise ValueError(f"no column is called {absent[0]!r} among {list(frame.columns)}")
        else:
            chosen = frame[[by_name[name] for name in wanted]]
            arrays[role] = chosen if role in _USUAL_PREFIXES else chosen.iloc[:, 0]
    return arrays


def numbers_or_paths(data: Data, what: str) -> Floats | list[Any] | None:
    """Poses or cameras: an array, or the files that hold them."""
    entries = list(data) if isinstance(data, list | tuple) else [data]
    if entries and all(is_path(entry) for entry in entries):
        return entries
    return None if data is None else floats(data, what)


def camera_of(given: dict[str, Any]) -> dict[str, Any]:
    intrinsics = numbers_or_paths(given.get("intrinsics"), "`intrinsics`")
    return {"intrinsics": intrinsics} | {name: given.get(name) for name in ("depth_scale", "image")}


def read_one(points: Data, given: dict[str, Any]) -> _native.Points:
    camera = camera_of(given)
    if is_path(points):
        has_numbers = any(np.asarray(given.get(role)).dtype.kind in "fb" for role in _EXTRAS)
        if has_numbers or np.asarray(given.get("groups")).size > 1:
            raise ValueError(
                "with a file, `normals`, `origins`, `hit` and their like name its columns; "
                "for one origin of all rays, give `viewpoint`"
            )
        columns: dict[str, Any] = {role: names(given.get(role)) for role in ("coords", *_EXTRAS)}
        single = {role: found[0] for role, found in columns.items() if found and role not in _USUAL_PREFIXES}
        dialect = {name: given.get(name) for name in ("decimal", "time_format", "encoding")}
        return _native.Points.read(points, columns | single | camera | dialect)
    if is_pandas(points) and points.ndim == 2:
        given = _arrays_of(points, given)
        points = points if given["coords"] is None else given["coords"]
    elif given.get("coords") is not None:
        raise ValueError("`coords` is for files and DataFrames")
    if given.get("groups") is not None:
        given = given | {"groups": _group_numbers(given["groups"])}
    extras = {role: floats(given[role], f"`{role}`") for role in _EXTRAS if given.get(role) is not None}
    return _native.Points.of_array(floats(points, "the points"), extras | camera)


def _are_several(points: Data, given: dict[str, Any]) -> bool:
    """Whether it is a list of inputs, or a stack of depth images. A list of single points is one input."""
    if isinstance(points, list | tuple):
        return len(points) > 0 and (is_path(points[0]) or np.ndim(points[0]) == 2)
    return given.get("intrinsics") is not None and np.ndim(points) == 3 and np.shape(points)[-1] > 4


def read(points: Data, given: dict[str, Any]) -> _native.Points:
    """One input, or several."""
    if not _are_several(points, given):
        inputs = [read_one(points, given)]
    else:
        per_input = [
            role for role in _EXTRAS if given.get(role) is not None and not isinstance(given[role][0], str)
        ]
        if any(len(given[role]) != len(points) for role in per_input):
            raise ValueError(f"with several inputs, {per_input} need an entry for each")
        numbered = [given | {"image": (place, len(points))} for place in range(len(points))]
        inputs = [
            read_one(one, numbered[place] | {role: given[role][place] for role in per_input})
            for place, one in enumerate(points)
        ]
    return _native.Points.join(inputs, {"poses": numbers_or_paths(given.get("poses"), "`poses`")})
