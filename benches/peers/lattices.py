"""Images, against SelInv's sparse factorisation and selected inverse."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import splu

from bench import Row, save_table

CAMERA = Path(__file__).resolve().parents[2] / "docs/data/camera.png"


def photograph(height, width):
    """The camera picture, cropped or mirrored to this size."""
    pixels = np.asarray(Image.open(CAMERA), dtype=float)
    return np.pad(pixels, [(0, height), (0, width)], mode="symmetric")[:height, :width]


def random_mask(size):
    return np.random.default_rng(1).permutation(size) < round(0.05 * size)


class Field:
    """The lattice model, built from its energy with SciPy alone."""

    def __init__(self, image, sigma, mu, rho):
        self.data, self.sigma = image.ravel(), sigma
        index = np.arange(image.size).reshape(image.shape)
        first = np.r_[index[:, :-1].ravel(), index[:-1].ravel()]
        second = np.r_[index[:, 1:].ravel(), index[1:].ravel()]
        ties = 2 * mu / (1 + rho * (self.data[first] - self.data[second]) ** 2)
        links = sparse.coo_array((ties, (first, second)), shape=(image.size, image.size))
        links = links + links.T
        self.prior = sparse.diags_array(links.sum(axis=1)) - links
        self.everything = np.ones(image.size, dtype=bool)

    def precision(self, mask):
        return sparse.csc_array(self.prior + sparse.diags_array(mask / self.sigma**2))

    def variances(self, bench, mask):
        """One timed pass of SelInv."""
        from selinv import selinv

        lower = sparse.tril(self.precision(mask), format="csc")
        lower.sort_indices()
        return bench.best(lambda: selinv(lower))

    def loss(self, mask, full_variances):
        """The Gaussian divergence from the posterior of all pixels to that of the mask, in nats."""

        def mean_and_log_det(mask):
            factor = splu(self.precision(mask), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
            return factor.solve(mask * self.data / self.sigma**2), np.log(factor.U.diagonal()).sum()

        (full_mean, full_log_det), (mean, log_det) = map(mean_and_log_det, [self.everything, mask])
        shift = full_mean - mean
        trace = -full_variances[~mask].sum() / self.sigma**2
        return (trace + shift @ (self.precision(mask) @ shift) + full_log_det - log_det) / 2


def score(bench):
    side = bench.size(512, 128)
    image, mask = photograph(side, side), random_mask(side * side)
    Image.fromarray(image.astype(np.uint8)).save("image.png")
    save_table("kept.csv", index=np.flatnonzero(mask))
    field = Field(image, sigma=2.5, mu=0.015, rho=0.005)
    full, kept = field.variances(bench, field.everything), field.variances(bench, mask)
    ours = bench.command("score image.png --kept kept.csv --sigma 2.5 --mu 0.015 --rho 0.005")
    gap = abs(ours.answer["loss_nats"] / field.loss(mask, full.answer) - 1)
    job, check = f"Lattice factor and all variances, {side}², twice (`score`)", f"losses differ by {gap:.0e}"
    yield Row(job, "SelInv, two passes", ours.seconds, full.seconds + kept.seconds, check, gap < 1e-7)


def select(bench):
    side = bench.size(512, 128)
    image = photograph(side, side)
    Image.fromarray(image.astype(np.uint8)).save("image.png")
    ours = bench.command("select image.png --keep 5%")
    report = bench.command("select image.png --keep 5% -o kept.csv", repeats=1).answer
    rows, columns = np.loadtxt("kept.csv", delimiter=",", skiprows=1, usecols=(0, 1), dtype=int).T
    mask = np.isin(np.arange(image.size), rows * side + columns)
    field = Field(image, report["sigma"], report["mu"], report["rho"])
    theirs = field.variances(bench, field.everything)
    loss, at_random = field.loss(mask, theirs.answer), field.loss(random_mask(image.size), theirs.answer)
    gap = abs(ours.answer["loss_nats"] / loss - 1)
    check = f"losses differ by {gap:.0e}; {loss / at_random:.2f} of a random subset's"
    agrees = gap < 1e-7 and loss < at_random and abs(mask.sum() - 0.05 * image.size) < 1
    yield Row(f"Select 5% of {side}²", "SelInv, one pass", ours.seconds, theirs.seconds, check, agrees)


def growth(bench):
    """Both images are mirrored from one picture, so their losses for each pixel should be alike.

    The noise is given: its estimate is a median of whole numbers, which jumps between the two crops.
    """

    def run(height, width):
        np.save("image.npy", photograph(height, width))
        return bench.command("select image.npy --keep 5% --effort fast --sigma 2", repeats=1)

    few = run(*bench.size((1000, 1200), (500, 512)))
    many = run(*bench.size((3000, 4000), (1000, 2560)))
    pixels = [timed.answer["samples"] for timed in (few, many)]
    growth = (many.answer["loss_nats"] / pixels[1]) / (few.answer["loss_nats"] / pixels[0])
    check = f"loss for each pixel {growth:.2f} times as large; peak {many.peak_gib:.1f} GiB (at most 4)"
    agrees = 0.8 < growth < 1.25 and many.answer["kept"] * 20 == pixels[1] and many.peak_gib <= 4
    job, peer = f"Select at {pixels[1] / 1e6:g} megapixels, `--effort fast`", f"ourselves at {pixels[0] / 1e6:g}"
    yield Row(job, peer, many.seconds, few.seconds, check, agrees)
