"""Locating points, against Open3D's ICP, and depth frames, against its TSDF."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bench import Bench, Row
from numpy.typing import NDArray
from surfaces import lobed_ball

Floats = NDArray[np.float64]
NOISE = 0.001
STARTS = 200


def rigid(rng: np.random.Generator, shift: float, turn: float) -> Floats:
    import open3d as o3d

    pose = np.eye(4)
    pose[:3, :3] = o3d.geometry.get_rotation_matrix_from_axis_angle(rng.normal(0, turn, 3))
    pose[:3, 3] = rng.normal(0, shift, 3)
    return pose


def moved(pose: Floats, points: Floats) -> Floats:
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def sampled(mesh: Any, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    cloud = mesh.sample_points_uniformly(count, use_triangle_normal=True)
    return rng.normal(np.asarray(cloud.points), NOISE), np.asarray(cloud.normals)


def locate(bench: Bench) -> Iterator[Row]:
    import open3d as o3d

    o3d.utility.random.seed(7)
    rng, mesh, registration = np.random.default_rng(7), lobed_ball(o3d), o3d.pipelines.registration
    points, normals = sampled(mesh, bench.size(10**5, 10**4), rng)
    target = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    target.normals = o3d.utility.Vector3dVector(normals)
    sparse = target.uniform_down_sample(len(points) // 5000)

    def icp(felt: Floats, onto: Any, reach: float, start: Floats) -> Any:
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(felt))
        to_plane = registration.TransformationEstimationPointToPlane()
        return registration.registration_icp(cloud, onto, reach, start, to_plane)

    def from_many_starts(felt: Floats) -> Any:
        starts = [rigid(rng, 0, 3) for _ in range(STARTS)]
        for start in starts:
            start[:3, 3] = points.mean(axis=0) - moved(start, felt).mean(axis=0)
        fits = [icp(felt, sparse, 1, start) for start in starts]
        return min(fits, key=lambda fit: fit.inlier_rmse if fit.fitness == 1 else np.inf)

    for count in (1000, 30):
        truth, on_surface = rigid(rng, 0.2, 2), sampled(mesh, count, rng)[0]
        felt, guess = (on_surface - truth[:3, 3]) @ truth[:3, :3], rigid(rng, 0.01, 0.04) @ truth
        if count == 1000:
            job, peer = "In process: locate 1,000 points from a guess", "Open3D ICP, point to plane"
            theirs = bench.best(lambda felt=felt, guess=guess: icp(felt, target, 0.05, guess), 5)
            given = guess[:3]
        else:
            job, peer = "In process: locate 30 touches with no guess", f"Open3D ICP from {STARTS} starts"
            theirs, given = bench.best(lambda felt=felt: from_many_starts(felt)), np.empty(0)
        ours = bench.library("locate", map=points, normals=normals, points=felt, guess=given)
        own, peers = (
            np.linalg.norm(moved(pose, felt) - on_surface, axis=1).mean() / NOISE
            for pose in (ours.answer["pose"].reshape(4, 4), theirs.answer.transformation)
        )
        check = f"off by {own:.2g} noise deviations; the peer by {peers:.2g}"
        yield Row(job, peer, ours.seconds, theirs.seconds, check, own < 2)


def depth_frame(bench: Bench) -> Iterator[Row]:
    import open3d as o3d

    core, width, noise = o3d.core, bench.size(640, 160), 0.004
    focal, height = 0.82 * width, width * 3 // 4
    camera = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    rays = np.dstack([*np.indices((height, width))[::-1], np.ones((height, width))]) @ np.linalg.inv(camera).T
    scene, room = o3d.t.geometry.RaycastingScene(), o3d.geometry.TriangleMesh.create_box(4, 2.5, 5)
    for mesh in (room.translate([-2, -1.5, -1.5]), lobed_ball(o3d).scale(2, [0, 0, 0]).translate([0, 0, 2])):
        scene.add_triangles(o3d.t.geometry.TriangleMesh.from_legacy(mesh))
    exact = scene.cast_rays(np.dstack([0 * rays, rays]).astype(np.float32))["t_hit"].numpy()
    depths = (exact + np.random.default_rng(8).normal(0, noise, exact.shape)).astype(np.float32)

    def tsdf() -> None:
        grid = o3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), (core.float32,) * 2, (1, 1), 0.01, 8, 20000)
        image = o3d.t.geometry.Image(core.Tensor(depths))
        frame = image, core.Tensor(camera), core.Tensor(np.eye(4)), 1.0, 10.0, 4.0
        grid.integrate(grid.compute_unique_block_coordinates(*frame), *frame)

    theirs = bench.best(tsdf)
    places = (rays * exact[..., None]).reshape(-1, 3)[::97]
    ours = bench.library("depth_frame", depths=depths, width=width, focal=focal, noise=noise, places=places)
    error = np.median(abs(ours.answer["distances"])) / noise
    job, check = (
        "In process: a VGA depth frame into an empty live map",
        f"median error {error:.2f} of the noise",
    )
    yield Row(job, "Open3D TSDF at 1 cm", ours.seconds, theirs.seconds, check, error < 1)
