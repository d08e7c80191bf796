"""How near the dense and sparse kernels come to the speed of a matrix product."""

import numpy as np

from bench import Rate
from lattices import photograph, random_mask
from regression import LENGTH_SCALE, NOISE_STD, problem


def rates(bench):
    count, query_count, side, order = bench.size((4000, 10_000, 512, 2048), (500, 1000, 128, 256))
    matmul = 2 * order**3 / bench.library("matmul", order=order).seconds / 1e9
    yield Rate(f"faer matrix product, {order}²", matmul, matmul)

    points, values, queries = problem(count, query_count)
    process = dict(points=points, values=values, queries=queries, length_scale=LENGTH_SCALE, noise_std=NOISE_STD)
    seconds = bench.library("process_fit", **process).seconds
    yield Rate(f"Dense: GP fit of {count:,} points (Cholesky)", count**3 / 3 / seconds / 1e9, matmul)
    seconds = bench.library("process_std", **process).seconds
    name = f"Dense: GP std at {query_count:,} queries (triangular solve)"
    yield Rate(name, count**2 * query_count / seconds / 1e9, matmul)

    weights = random_mask(side * side).astype(np.float64)
    timed = bench.library("lattice", side=side, values=photograph(side, side), weights=weights)
    yield Rate(f"Sparse: lattice factor and inverse, {side}²", timed.answer["flops"][0] / timed.seconds / 1e9, matmul)
