"""The smallest file of a real terrain, against SZ3 and LERC."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench import Bench, Row
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

TERRAIN = Path(__file__).resolve().parents[2] / "docs/data/lidar_ground.tif"
NODATA = -9999


def filled_terrain() -> NDArray[np.float32]:
    """The peers know no holes, so each takes the nearest height."""
    heights = np.array(Image.open(TERRAIN), np.float32)
    nearest = ndimage.distance_transform_edt(heights == NODATA, return_distances=False, return_indices=True)
    return np.ascontiguousarray(heights[tuple(nearest)])


def compression(bench: Bench) -> Iterator[Row]:
    """All stay within a share of the heights' range. The aim is fewer bytes, and the time is lost."""
    import lerc
    import zstandard
    from pysz import sz, szConfig

    heights, config = filled_terrain(), szConfig()
    np.save("in.npy", heights)

    def by_sz3() -> int:
        return len(sz.compress(heights, config)[0])

    def by_lerc() -> int:
        _, length, blob = lerc.encode(heights, 1, False, None, config.absErrorBound, 2 * heights.nbytes)
        return min(int(length), len(zstandard.compress(bytes(blob[:length]), 9)))

    for share in (0.001, 0.005, 0.02):
        config.absErrorBound = bound = float(share * np.ptp(heights))
        ours = bench.command(f"thin in.npy --max-error {bound} --refit-values -o kept.suff")
        for peer, job in (("SZ3", by_sz3), ("LERC, then ZSTD", by_lerc)):
            theirs = bench.best(job)
            check = f"{ours.answer['bytes']:,} bytes for the peer's {theirs.answer:,}"
            name = f"Store a terrain within {share:.1%} of its range"
            yield Row(name, peer, ours.seconds, theirs.seconds, check, ours.answer["max_error"] <= bound)
