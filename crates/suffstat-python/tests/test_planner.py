"""Distances, ray casts and clearance."""

import numpy as np
import pytest
import suffstat as ss
from pytest import approx


@pytest.fixture(scope="module")
def room() -> ss.Surface:
    """A round room of radius 2, scanned from its middle over the upper half."""
    angles = np.linspace(0, np.pi, 200)
    ways = np.c_[np.cos(angles), np.sin(angles)]
    return ss.surface(2 * ways, normals=-ways, origins=0 * ways, noise=0.005)


def test_rays_share_an_origin_and_a_miss_is_infinite(room: ss.Surface) -> None:
    hits = room.cast([0, 1], [[0, 3], [0, -1]])
    assert hits["range"] == approx([1, np.inf], abs=0.01)
    assert [hits[name][0] for name in ("x", "y", "nx", "ny")] == approx([0, 2, 0, -1], abs=0.02)
    assert 0 < hits["range_std"][0] < 0.02
    assert np.isnan(hits["range_std"][1])


def test_the_gradient_leads_away_from_the_wall(room: ss.Surface) -> None:
    found = room.query([0.9, 1.2])
    assert [found[name][0] for name in ("distance", "gx", "gy")] == approx([0.5, -0.6, -0.8], abs=0.02)


def test_spheres_and_moves_are_clear_only_in_seen_room(room: ss.Surface) -> None:
    assert room.clear([[0, 1], [0, 1.9], [0, -1]], radius=0.2).tolist() == [True, False, False]
    assert room.clear([0, 1.5], radius=[0.4, 0.6]).tolist() == [True, False]
    assert room.clear([0, 1], to=[[1, 1], [0, 3], [1, -1]]).tolist() == [True, False, False]


def test_bad_questions_are_refused(room: ss.Surface) -> None:
    with pytest.raises(ValueError, match="2-D"):
        room.cast([0, 0, 0], [1, 0, 0])
    with pytest.raises(ValueError, match="2 origins, but 3 directions"):
        room.cast(np.zeros((2, 2)), np.ones((3, 2)))
    with pytest.raises(ValueError, match="direction"):
        room.cast([0, 0], [0, 0])
    with pytest.raises(ValueError, match="risk"):
        room.clear([0, 1], risk=0)
