"""Oriented points to a mesh, against Open3D's screened Poisson reconstruction."""

import numpy as np

from bench import Row

# Poisson's cube is 1.1 times the data's longest side, and depth 8 cuts it into 256 cells.
RESOLUTION = int(256 / 1.1)


def lobed_ball(o3d):
    """A simulated object with hollows and fine ripples. Its box has a diagonal of 1."""
    mesh = o3d.geometry.TriangleMesh.create_sphere(resolution=300)
    x, y, z = np.asarray(mesh.vertices).T
    radius = 1 + 0.3 * np.sin(4 * x) * np.cos(3 * y + 2 * z) + 0.02 * np.sin(19 * z) * np.sin(17 * x)
    vertices = np.column_stack([x, 0.7 * y, 0.8 * z]) * radius[:, None]
    mesh.vertices = o3d.utility.Vector3dVector(vertices / np.linalg.norm(np.ptp(vertices, axis=0)))
    return mesh


def chamfer(o3d, first, second):
    """The mean distance from each mesh to the other."""

    def one_way(source, target):
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(o3d.t.geometry.TriangleMesh.from_legacy(target))
        probes = np.asarray(source.sample_points_uniformly(50_000).points, dtype=np.float32)
        return scene.compute_distance(probes).numpy().mean()

    return float(one_way(first, second) + one_way(second, first)) / 2


def compare(bench, count, depth, flags):
    import open3d as o3d

    o3d.utility.random.seed(6)
    truth = lobed_ball(o3d)
    cloud = truth.sample_points_uniformly(count, use_triangle_normal=True)
    noise = np.random.default_rng(6).normal(0, 0.0005, (count, 3))
    cloud.points = o3d.utility.Vector3dVector(np.asarray(cloud.points) + noise)
    o3d.io.write_point_cloud("cloud.ply", cloud)
    theirs = bench.best(lambda: o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=depth)[0], 2)
    ours = bench.command(f"surface cloud.ply {flags} -o mesh.ply")
    share = chamfer(o3d, truth, o3d.io.read_triangle_mesh("mesh.ply")) / chamfer(o3d, truth, theirs.answer)
    job, check = f"{count:,} points to a mesh with std", f"Chamfer distance {share:.2f} of the peer's"
    yield Row(job, f"Open3D Poisson, depth {depth}", ours.seconds, theirs.seconds, check, share <= 1)


def touches(bench):
    return compare(bench, 500, 6, "")


def scan(bench):
    return compare(bench, bench.size(10**5, 10**4), 8, f"--resolution {RESOLUTION}")


def large_scan(bench):
    return compare(bench, bench.size(10**6, 3 * 10**4), 8, f"--resolution {RESOLUTION}")
