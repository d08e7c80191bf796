"""Triangles against Delatin, features against scikit-image, and bytes against JPEG and WebP."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from bench import Bench, Row
from lattices import photograph
from numpy.typing import NDArray
from PIL import Image
from rasters import filled_terrain
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree

Floats = NDArray[np.float64]


def rmse(found: Floats, expected: Floats) -> float:
    return float(np.sqrt(np.mean((found - expected) ** 2)))


def triangles(bench: Bench) -> Iterator[Row]:
    """We keep as many vertices as the peer needs to stay within a share of the heights' range."""
    from pydelatin import Delatin

    heights = filled_terrain()
    (rows, columns), bound = heights.shape, 0.01 * float(np.ptp(heights))
    np.save("in.npy", heights)
    theirs = bench.best(lambda: Delatin(heights, width=columns, height=rows, max_error=bound), 5)
    vertices = theirs.answer.vertices.astype(float)
    # Its y points up.
    drawn = LinearNDInterpolator(vertices[:, :2], vertices[:, 2])(*np.meshgrid(range(columns), range(rows)))[
        ::-1
    ]
    ours = bench.command(f"thin in.npy --keep {len(vertices)} --interpolate triangles", 5)
    share = ours.answer["rmse_kept_only"] / rmse(drawn, heights.astype(float))
    job = f"A {columns}×{rows} terrain as {len(vertices):,} vertices, with their loss"
    yield Row(job, "Delatin", ours.seconds, theirs.seconds, f"RMSE {share:.2f} of the peer's", share <= 1)


def features(bench: Bench) -> Iterator[Row]:
    from skimage.feature import canny, corner_harris, corner_peaks

    side = bench.size(1536, 256)
    image = photograph(side, side)
    np.save("in.npy", image)
    theirs = bench.best(lambda: corner_peaks(corner_harris(image), 3, threshold_rel=0.01))
    ours = bench.command("features in.npy")
    places = [(one["row"], one["col"]) for one in ours.answer["features"]]
    share = float(np.mean(KDTree(places).query(theirs.answer)[0] <= 4))
    check = f"{share:.0%} of the peer's have one of ours within 4 pixels"
    yield Row(
        f"Keypoints of {side}²", "Harris (scikit-image)", ours.seconds, theirs.seconds, check, share > 0.5
    )

    theirs = bench.best(lambda: canny(image, 2, 0.9, 0.95, use_quantiles=True))
    ours = bench.command("features in.npy --edges edges.npy")
    marked = np.argwhere(np.load("edges.npy") > 0)
    strengths = np.load("edges.npy")[tuple(marked.T)]
    strongest = marked[np.argsort(-strengths)[: theirs.answer.sum()]]
    share = float(np.mean(KDTree(strongest).query(np.argwhere(theirs.answer))[0] <= 2))
    check = f"{share:.0%} of the peer's lie within 2 pixels of as many of ours"
    yield Row(f"Edges of {side}²", "Canny (scikit-image)", ours.seconds, theirs.seconds, check, share > 0.5)


def encoded(image: Floats, form: str, quality: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image.astype(np.uint8)).save(file, form, quality=quality)
    return file.getvalue()


def compression(bench: Bench) -> Iterator[Row]:
    """Each peer has the least quality that reaches our RMSE. It gives no bound on a pixel."""
    image = photograph(*bench.size((512, 512), (128, 128)))
    Image.fromarray(image.astype(np.uint8)).save("in.png")
    ours = bench.command("thin in.png --max-error 20 --refit-values -o kept.suff")

    def error(form: str, quality: int) -> float:
        return rmse(
            np.asarray(Image.open(io.BytesIO(encoded(image, form, quality))).convert("L"), float), image
        )

    for form in ("JPEG", "WebP"):
        quality = next(own for own in range(1, 101) if error(form, own) <= ours.answer["rmse_kept_only"])
        theirs = bench.best(partial(encoded, image, form, quality))
        check = f"{ours.answer['bytes'] / len(theirs.answer):.1f} times the peer's bytes at our RMSE"
        job = "Store a photograph within a bound"
        yield Row(
            job, f"{form} (Pillow)", ours.seconds, theirs.seconds, check, ours.answer["max_error"] <= 20
        )
