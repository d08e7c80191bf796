"""Locating, refined poses and depth frames. All inputs are simulated."""

import numpy as np
import pytest
import suffstat as ss
from pytest import approx

CAMERA = np.array([[60, 0, 31.5], [0, 60, 23.5], [0, 0, 1]])


def planar(x, y, angle):
    return np.array([[np.cos(angle), -np.sin(angle), x], [np.sin(angle), np.cos(angle), y], [0, 0, 1]])


def moved(pose, points):
    return points @ pose[:-1, :-1].T + pose[:-1, -1]


def egg(rng, count=200):
    angles = np.sort(rng.uniform(0, 2 * np.pi, count))
    outline = np.c_[4 * np.cos(angles), (2 + 0.6 * np.cos(angles)) * np.sin(angles)]
    return rng.normal(outline, 0.005)


def corner(camera=CAMERA):
    """The depths of three walls that meet straight ahead."""
    rays = np.dstack([*np.indices((48, 64))[::-1], np.ones((48, 64))]) @ np.linalg.inv(camera).T
    return np.min([2 / (rays @ [x, y, 1]) for x, y in [(0.7, 0), (-0.5, 0.6), (-0.2, -0.6)]], axis=0)


def test_a_fit_its_file_and_a_live_map_give_the_pose(rng):
    truth, live, outline = planar(1, 0.5, 2), ss.LiveMap(2, 0.005), egg(rng)
    live.insert(moved(np.linalg.inv(truth), outline), pose=truth)
    fit = ss.surface(outline, origins=[0, 0])
    fit.save("model.json")
    scan = moved(np.linalg.inv(truth), egg(rng, 60))
    for found in (
        fit.locate(scan, guess=(0.9, 0.5, 2.1)),
        ss.locate("model.json", scan, guess=truth),
        live.locate(scan, guess=truth),
    ):
        assert found.pose == approx(truth, abs=0.02)
        assert found.covariance.shape == (3, 3) and found.alternatives.shape == (0, 3, 3)
        assert found.report["pose"] == approx(found.pose)


def test_any_mesh_can_be_the_map(ball):
    points = ball * [1, 0.7, 0.4]
    mesh = ss.surface(points, ball / [1, 0.7, 0.4], resolution=24).mesh()
    found = [
        ss.locate(one, points[:40] - 0.03, guess=np.eye(4)) for one in (mesh, (mesh.vertices, mesh.faces))
    ]
    assert found[0].pose[:3, 3] == approx([0.03] * 3, abs=0.01)
    assert found[0].pose == approx(found[1].pose)
    with pytest.raises(ValueError, match="index"):
        ss.locate((mesh.vertices, mesh.faces - 1), points)


def test_poses_come_back_refined(rng):
    truths = np.array([planar(0.3 * number, 0, number) for number in range(4)])
    scans = [moved(np.linalg.inv(truth), egg(rng, 400)) for truth in truths]
    given = np.array([truth @ planar(*rng.normal(0, 0.03, 2), rng.normal(0, 0.01)) for truth in truths])
    poses = ss.surface(scans, poses=given).poses
    assert np.linalg.inv(poses[0]) @ poses == approx(np.linalg.inv(truths[0]) @ truths, abs=0.01)
    assert ss.surface(scans, poses=given, pose_noise=0).poses == approx(given)


def test_each_image_may_have_its_own_camera_in_any_layout():
    cameras = np.array([CAMERA, CAMERA * [[0.8], [0.8], [1]]])
    depths = np.array([corner(camera) for camera in cameras])
    np.savetxt("first.txt", cameras[0])
    np.savetxt("second.txt", cameras[1])
    rows = cameras[:, [0, 1, 0, 1], [0, 1, 2, 2]]
    for intrinsics in (cameras, rows, ["first.txt", "second.txt"]):
        kept = ss.surface(depths[:, :, :], intrinsics=intrinsics, length_scale=1, resolution=4).kept
        heights = np.c_[kept["x"], kept["y"], kept["z"]] @ [[0.7, -0.5, -0.2], [0, 0.6, -0.6], [1, 1, 1]]
        assert heights.max(axis=1) == approx(2)
    with pytest.raises(ValueError, match="2 cameras for 3"):
        ss.surface([*depths, depths[0]], intrinsics=cameras)


def test_a_live_map_takes_a_frame_and_locates_the_next():
    depth, pose, live = np.round(1000 * corner()).astype(np.uint16), np.eye(4), ss.LiveMap(3, 0.002)
    depth[0, :2], pose[:3, 3] = (0, 65535), (5, 0, 0)
    with pytest.warns(ss.Note, match="65,535"):
        ids = live.insert(depth, intrinsics=CAMERA, depth_scale=1000, pose=pose).ids
    assert ids.shape == depth.shape and np.flatnonzero(ids < 0).tolist() == [0, 1]
    found = live.locate(corner(), intrinsics=CAMERA, guess=[5.03, 0.02, 0, 0, 0, 0, 1])
    assert found.pose == approx(pose, abs=0.005)
    assert len(live.insert(np.zeros((48, 64)), intrinsics=CAMERA).forgotten) == 0
