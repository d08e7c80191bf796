"""Sensors and poses that follow another convention than ours. All inputs are simulated."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import suffstat as ss
from pytest import approx
from scipy.spatial.transform import Rotation

FRAMES = Path(__file__).parents[3] / "docs/data/simulated_frames"
CAMERA = (140, 140, 63.5, 47.5)
WAYS = np.c_[np.cos(np.radians(np.arange(360) + 0.5)), np.sin(np.radians(np.arange(360) + 0.5))]


@pytest.mark.parametrize("limit", [0, 2.5, 4, 5.6, 81.83])
def test_beams_at_the_greatest_range_are_no_wall(rng, limit):
    ranges = rng.normal(np.min([20, 2] / abs(WAYS), axis=1), 0.01)
    is_lost = ranges > min(limit or 10, 10)
    ends = (WAYS * np.where(is_lost, limit, ranges)[:, None]).round(3)
    live = ss.LiveMap(2, 0.01)
    with pytest.warns(ss.Note, match="no return"):
        fitted, ids = ss.surface(ends, origins=[0, 0]), live.insert(ends, origins=[0, 0]).ids
    assert fitted.report["discarded"]["no_return"] == is_lost.sum()
    assert np.array_equal(ids == -1, is_lost)
    for surface in (fitted, live):
        assert surface.cast([0, 0], [[1, 0], [0, 1]])["range"] == approx([np.inf, 2], abs=0.03)


def test_a_live_map_and_its_file_remember_the_greatest_range(rng):
    def scan(lost):
        ranges = rng.normal(np.min([3, 2] / abs(WAYS), axis=1), 0.01)
        return WAYS * np.where(np.isin(np.arange(360), lost), 8, ranges)[:, None]

    live = ss.LiveMap(2, 0.01)
    live.insert(scan(range(0, 360, 30)), origins=[0, 0])
    live.save("map.json")
    for own in (live, ss.load("map.json")):
        assert np.flatnonzero(own.insert(scan([7]), origins=[0, 0]).ids == -1).tolist() == [7]


def test_a_far_flat_wall_stays_and_a_lone_code_goes():
    ranges = np.where(WAYS[:, 0] > 0.997, 6.6 / WAYS[:, 0], np.min([3, 2] / abs(WAYS), axis=1)).round(2)
    assert (ss.LiveMap(2, 0.01).insert(WAYS * ranges[:, None], origins=[0, 0]).ids >= 0).all()
    ranges[100] = 81.91
    ids = ss.LiveMap(2, 0.01).insert(WAYS * ranges[:, None], origins=[0, 0]).ids
    assert np.flatnonzero(ids == -1).tolist() == [100]


@pytest.mark.parametrize(("noise", "offset"), [(0, 0), (0.01, 0), (0.001, 0.02), (0, 0.5)])
def test_a_round_room_is_a_wall(rng, noise, offset):
    assert (
        ss.surface(3 * WAYS * rng.normal(1, noise, (360, 1)), origins=[offset, 0]).report["discarded"] == {}
    )


def matrices(rows):
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = Rotation.from_quat(rows[:, 3:]).as_matrix(), rows[:, :3]
    return poses


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize(
    ("written", "scale", "cause"),
    [
        (lambda rows: rows, None, "points count about 1000"),
        (lambda rows: rows, 5000, "poses count about 5 "),
        (lambda rows: rows * [100, 100, 100, 1, 1, 1, 1], 1000, "poses count about 100 "),
        (lambda rows: np.linalg.inv(matrices(rows)), 1000, "from the world to the sensor"),
        (lambda rows: rows[:, [0, 1, 2, 6, 3, 4, 5]], 1000, "qw first"),
        (lambda rows: matrices(rows) @ np.diag([1, -1, -1, 1]), 1000, "looks along"),
    ],
)
def test_poses_of_another_convention_are_refused_by_name(written, scale, cause):
    depths = [rasterio.open(path).read(1) for path in sorted(FRAMES.glob("*.png"))]
    with pytest.raises(ValueError, match=cause):
        ss.surface(
            depths, intrinsics=CAMERA, depth_scale=scale, poses=written(np.loadtxt(FRAMES / "poses.txt"))
        )
