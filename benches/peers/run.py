"""Times suffstat beside its peers and prints a Markdown table. Run it as `cargo xtask bench --peers`."""

import argparse
import contextlib
import importlib
import multiprocessing
import re
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import Bench

JOBS = [
    "lattices.score",
    "lattices.select",
    "lattices.growth",
    "chains.decimation",
    "logs.compression",
    "logs.change_points",
    "rasters.compression",
    "images.compression",
    "images.triangles",
    "images.features",
    "regression.fit_and_query",
    "many_rows.fit_and_query",
    "tables.forecast",
    "tables.placement",
    "surfaces.touches",
    "surfaces.scan",
    "surfaces.large_scan",
    "poses.locate",
    "poses.depth_frame",
    "regression.mean",
    "chains.smoothing",
    "chains.forward_backward",
    "information.kraskov",
    "kernels.rates",
]


def run_job(name, bench):
    module, function = name.split(".")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return list(getattr(importlib.import_module(module), function)(bench))


def print_table(rows):
    header = ["Job", "Peer", "Ours (s)", "Peer (s)", "Ratio", "Check of the answers"]
    for cells in [header, ["---"] * len(header), *map(cells_of, rows)]:
        print("| " + " | ".join(cells) + " |")


def cells_of(row):
    ratio = row.ours / row.theirs
    check = row.check if row.agrees else f"**FAILED**: {row.check}"
    return [row.job, row.peer, f"{row.ours:.3g}", f"{row.theirs:.3g}", f"{ratio:.2g}" if ratio < 10 else f"{ratio:.0f}", check]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suffstat", type=Path, required=True)
    parser.add_argument("--in-process", type=Path, required=True)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("filter", nargs="?", default="", type=re.compile)
    options = parser.parse_args()
    bench = Bench(options.suffstat.resolve(), options.in_process.resolve(), options.small)
    names = list(filter(options.filter.search, JOBS))
    if not names:
        sys.exit(f"error: the filter matches none of {', '.join(JOBS)}")

    results, failed = [], []
    for name in names:
        print(f"running {name}", file=sys.stderr)
        # A process for each job, so that no peer's idle threads or memory weigh on the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                found = pool.submit(run_job, name, bench).result()
            except ImportError as error:
                hint = "docs/performance.md lists the system libraries that the peers need"
                print(f"error: {name} cannot import its peer ({error}); {hint}", file=sys.stderr)
                found = []
            except Exception:
                traceback.print_exc()
                found = []
        results += found
        if not found or not all(row.agrees for row in found):
            failed.append(name)

    print_table(results)
    if failed:
        sys.exit(f"error: no result, or one that fails its check, from {', '.join(failed)}")


if __name__ == "__main__":
    main()
