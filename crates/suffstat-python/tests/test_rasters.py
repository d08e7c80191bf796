"""Generated rasters, as GDAL writes them and as it reads what comes back."""

import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
import suffstat as ss
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
HOLES = ["none", "nodata", "inner nodata", "mask", "alpha", "graded alpha"]
FACTS = "crs transform dtypes nodata scales offsets units descriptions colorinterp compression interleaving"
NORTH_UP = Affine(30, 0, 5e5, 0, -30, 4.2e6)


def hills(rng, shape):
    """From 0 to 1."""
    heights = rng.normal(size=shape).cumsum(-1).cumsum(-2)
    return (heights - heights.min()) / np.ptp(heights)


def write(path, bands, mask=None, labels=None, **profile):
    bands = bands.reshape(-1, *bands.shape[-2:])
    profile = {"driver": "GTiff", "crs": "EPSG:32633", "transform": NORTH_UP} | profile
    shape = dict(zip(["count", "height", "width"], bands.shape, strict=True))
    with rasterio.open(path, "w", dtype=bands.dtype, **shape, **profile) as file:
        for name, value in (labels or {}).items():
            setattr(file, name, value)
        file.update_tags(source='Höhe <&> "m"', TIFFTAG_COPYRIGHT="a survey")
        file.update_tags(1, wavelength="665")
        file.write(bands)
        if mask is not None:
            file.write_mask(mask)
    return path


def generated(rng, kind, holes):
    """A file with 200 as the range of its values."""
    has_alpha = holes.endswith("alpha")
    count = rng.choice([2, 4] if has_alpha else [1, 1, 2, 3, 7])
    shape = (count, *rng.integers(2, 45, 2))
    offset = {"i1": -100, "i2": -100, "u4": 4e9, "i4": -1.7e9, "u8": 1e15, "i8": -1e15, "f8": 6378137}.get(
        kind, 1
    )
    bands = (offset + 200 * hills(rng, shape)).astype(kind)
    profile = {"compress": rng.choice(["none", "lzw", "deflate", "packbits", "zstd"])}
    profile["interleave"] = rng.choice(["pixel", "band"])
    if profile["compress"] in ("lzw", "deflate", "zstd"):
        profile["predictor"] = int(rng.integers(1, 4 if kind[0] == "f" else 3))
    if rng.random() < 0.5:
        profile |= {"tiled": True, "blockxsize": 16, "blockysize": 32}
    labels = {
        "scales": rng.uniform(-2, 2, count).tolist(),
        "offsets": rng.normal(size=count).tolist(),
        "units": ["°C"] * count,
        "descriptions": [f"a & <{band}>" for band in range(count)],
    }
    hidden = hills(rng, shape) < 0.4
    hidden[:, 0, -1] = False
    if holes == "nodata":
        profile["nodata"] = rng.choice([np.nan, -np.inf, -9999.0]) if kind[0] == "f" else int(offset) + 201
        bands[hidden] = profile["nodata"]
        bands[2:3] = profile["nodata"]
    elif holes == "inner nodata":
        # GDAL also masks a float within seven digits of the nodata, which would be metres here.
        bands, middle = (bands - offset - 100, 0) if kind[0] == "f" else (bands, int(offset) + 100)
        profile["nodata"] = middle
        bands[:, -1, 0] = middle
    elif has_alpha:
        profile |= {"alpha": "yes", "photometric": "rgb" if count == 4 else "minisblack"}
        labels["colorinterp"] = [ColorInterp.gray] if count == 2 else [*map(ColorInterp, (3, 4, 5))]
        labels["colorinterp"].append(ColorInterp.alpha)
        bands[-1] = np.where(hidden[0], 0, 100 if holes == "alpha" else 1 + 120 * hills(rng, shape[1:]))
    return write("in.tif", bands, ~hidden[0] if holes == "mask" else None, labels, **profile)


def assert_comes_back(path, kept, facts=FACTS):
    kept.save("kept.suff")
    ss.restore("kept.suff", "back.tif")
    with rasterio.open(path) as before, rasterio.open("back.tif") as after:
        for fact in facts.split():
            assert repr(getattr(after, fact)) == repr(getattr(before, fact)), fact
        assert after.tags().items() >= before.tags().items() and after.tags(1) == before.tags(1)
        was, now = (file.read(masked=True).astype(float) for file in (before, after))
        if before.colorinterp[-1] == ColorInterp.alpha and was.mask.any():
            assert np.array_equal(was[-1] == 0, now[-1] == 0)
            was.mask[-1] = now.mask[-1] = was.mask[0]
    assert np.array_equal(np.ma.getmaskarray(was), np.ma.getmaskarray(now))
    return (now - was).compressed()


@pytest.mark.parametrize("holes", HOLES)
@pytest.mark.parametrize("kind", TYPES)
def test_a_raster_comes_back_as_gdal_knew_it(kind, holes):
    rng = np.random.default_rng([TYPES.index(kind), HOLES.index(holes)])
    for refit_values in (False, True):
        path, bound = generated(rng, kind, holes), rng.choice([0, 0.01, 0.6, 2.5, 30])
        for options in ({"max_error": bound}, {"max_rmse": bound}, {"keep": "30%", "interpolate": "laplace"}):
            kept = ss.thin(path, refit_values=refit_values, effort="fast", **options)
            errors = assert_comes_back(path, kept)
            assert abs(errors).max() == kept.report["max_error"] <= options.get("max_error", np.inf)
            if holes != "alpha":
                assert np.sqrt(np.mean(errors**2)) == pytest.approx(kept.report["rmse_kept_only"])
            assert kept.report["rmse_kept_only"] <= options.get("max_rmse", np.inf)


def test_select_and_fill_keep_each_band_too(rng):
    bands = (1 + 200 * hills(rng, (5, 20, 24))).astype("u2")
    bands[1, :12], bands[3, 8:] = 0, 0
    path = write("in.tif", bands, labels={"scales": [0.5] * 5, "units": ["K"] * 5}, nodata=0)
    selected = ss.select(path, "10%")
    assert np.sqrt(np.mean(assert_comes_back(path, selected) ** 2)) == pytest.approx(
        selected.report["rmse_kept_only"]
    )
    assert ss.score(path, selected).report["loss_nats"] == pytest.approx(selected.report["loss_nats"])
    ss.fill(path).save("filled.tif")
    with rasterio.open("filled.tif") as filled:
        assert filled.scales == (0.5,) * 5 and filled.read().all()


def test_pure_colours_are_no_holes_in_a_photograph(rng):
    bands = (255 * hills(rng, (3, 20, 24))).astype("u1").clip(1)
    bands[:, :4], bands[1:, 10:15, :9] = 0, 0
    kept = ss.thin(write("in.tif", bands, nodata=0, photometric="rgb"), max_error=9)
    assert abs(assert_comes_back("in.tif", kept)).max() <= 9
    filled = kept.restore(fill_holes=True)
    assert (filled[10:15, :9, 1:] == 0).all() and (filled[:4] > 0).all()


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326"])
@pytest.mark.parametrize("transform", [NORTH_UP, Affine(2, 0.5, 10, 0.25, 3, 20)])
@pytest.mark.parametrize("path", ["in.png", "in.tif"])
def test_the_files_beside_a_picture_are_read(rng, path, transform, crs):
    band, mask = (60000 * hills(rng, (9, 11))).astype("u2"), rng.random((9, 11)) < 0.8
    labels = {"scales": [0.25], "offsets": [-3.0], "units": ["m"], "descriptions": ["a & b"]}
    form = {"driver": "PNG"} if path == "in.png" else {"profile": "baseline"}
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        write(path, band, mask, labels, crs=crs, transform=transform, **form)
    assert Path(f"{path}.aux.xml").exists() and Path(f"{path}.msk").exists()
    assert not assert_comes_back(
        path, ss.thin(path, max_error=0), "transform scales offsets units descriptions"
    ).any()
    with rasterio.open("back.tif") as back:
        assert back.crs.to_epsg() == int(crs[5:])

    Path(f"{path}.aux.xml").unlink()
    Path(path).with_suffix(".wld").write_text("2\r\n0\r\n0\r\n-2\r\n101,5\r\n199\r\n")
    assert_comes_back(path, ss.thin(path, max_error=0), "transform")
    Path(path).with_suffix(".wld").write_text("2\n0\n")
    with pytest.raises(ValueError, match="in.wld"):
        ss.thin(path)


@pytest.mark.parametrize("option", ["RPB", "RPCTXT"])
def test_a_sensors_model_is_read_from_beside_its_picture(rng, option):
    axes, polynomials = (
        ["line", "samp", "lat", "long", "height"],
        ["line_num", "line_den", "samp_num", "samp_den"],
    )
    numbers = {f"{axis}_{part}": rng.uniform(1, 80) for axis in axes for part in ("off", "scale")}
    model = rasterio.rpc.RPC(
        **numbers, **{f"{name}_coeff": rng.normal(size=20).tolist() for name in polynomials}
    )
    write(
        "in.tif",
        hills(rng, (5, 6)),
        crs=None,
        transform=None,
        rpcs=model,
        profile="baseline",
        **{option: "YES"},
    )
    Path("in.tif.aux.xml").unlink()
    ss.thin("in.tif").restore("back.tif")
    with rasterio.open("back.tif") as back:
        for name in [*numbers, *(f"{name}_coeff" for name in polynomials)]:
            assert getattr(back.rpcs, name) == pytest.approx(getattr(model, name))


@pytest.mark.parametrize("kind", ["f4", "f8"])
@pytest.mark.parametrize("refit_values", [False, True])
def test_no_float_comes_so_near_the_nodata_that_gdal_masks_it(rng, kind, refit_values):
    band = -9999.5 + hills(rng, (150, 150))
    band[abs(band + 9999) < 0.02] += 0.04
    kept = ss.thin(write("in.tif", band.astype(kind), nodata=-9999), max_error=0.1, refit_values=refit_values)
    assert abs(assert_comes_back("in.tif", kept)).max() <= 0.1


@pytest.mark.parametrize("kind, count", [("u1", 1), ("u2", 1), ("u1", 3), ("u2", 3)])
@pytest.mark.parametrize("path, driver", [("in.png", "PNG"), ("in.tif", "GTiff")])
def test_nodata_passes_between_png_and_tiff(rng, kind, count, path, driver):
    bands = (200 * hills(rng, (count, 12, 14))).astype(kind)
    bands[:, :3] = 100
    kept = ss.thin(write(path, bands, nodata=100, driver=driver), max_error=3)
    assert abs(assert_comes_back(path, kept, "count nodata")).max() <= 3
    kept.restore("back.png")
    with rasterio.open("back.png") as back:
        assert back.count == count and np.array_equal(back.dataset_mask() == 0, (bands == 100).all(0))


def test_one_nodata_for_all_bands_marks_holes_and_stale_overviews_are_named(rng):
    bands = (50 + 200 * hills(rng, (3, 12, 14))).astype("u1")
    bands[:, :3] = 0
    with rasterio.open(write("in.tif", bands), "r+") as file:
        file.update_tags(NODATA_VALUES="0 0 0")
    kept = ss.thin("in.tif", max_error=60)
    assert kept.report["missing"] == 42 and abs(assert_comes_back("in.tif", kept, "count")).max() <= 60
    Path("back.tif.ovr").touch()
    with pytest.warns(ss.Note, match="back.tif.ovr"):
        kept.restore("back.tif")


def test_24_bits_are_refused():
    with pytest.raises(ValueError, match="24-bit"):
        ss.thin(write("in.tif", np.arange(64, dtype="u4").reshape(8, 8), nbits=24))


def mesh_of(kept):
    kept.save("mesh.obj")
    rows = [line.split() for line in Path("mesh.obj").read_text().splitlines()]
    vertices, faces = ([row[1:] for row in rows if row[0] == kind] for kind in "vf")
    return np.array(vertices, float), np.array(faces, int) - 1


@pytest.mark.parametrize("pixel_is", ["Area", "Point"])
@pytest.mark.parametrize("transform", [NORTH_UP, Affine(2, 0.5, 10, 0.25, 3, 20)])
def test_a_mesh_stands_on_the_map(rng, transform, pixel_is):
    band = (1000 * hills(rng, (30, 40))).astype("i2")
    write("in.tif", band, labels={"scales": [0.1], "offsets": [50.0]}, transform=transform)
    with rasterio.open("in.tif", "r+") as file:
        file.update_tags(AREA_OR_POINT=pixel_is)
    kept = ss.thin("in.tif", max_error=20)
    vertices, faces = mesh_of(kept)
    with rasterio.open("in.tif") as file:
        places = np.column_stack(file.xy(*np.divmod(kept.indices, 40)))
    assert kept.coordinates == pytest.approx(places, abs=1e-4)
    assert vertices == pytest.approx(np.column_stack([places, 50 + 0.1 * kept.values]), abs=1e-4)
    a, b, c = vertices[faces.T]
    assert (np.cross(b - a, c - a)[:, 2] > 0).all()


def test_tiles_in_degrees_meet_exactly_and_get_a_note(rng):
    band, step, seams = (900 * hills(rng, (61, 121))).astype("f4"), 1 / 3600, []
    band[20:26, 55:64] = band[40, 59] = np.nan
    for first in (0, 60):
        place = {"crs": "EPSG:4326", "transform": Affine(step, 0, 7.1 + first * step, 0, -step, 46.3)}
        with pytest.warns(ss.Note, match="degrees"):
            vertices, _ = mesh_of(
                ss.thin(write("in.tif", band[:, first : first + 61], **place), max_error=15, seamless=True)
            )
        seams.append(sorted(vertices[abs(vertices[:, 0] - 7.1 - 60.5 * step) < step / 4].tolist()))
    assert 4 < len(seams[0]) < 40 and seams[0] == seams[1]
    with pytest.raises(ValueError, match="one bound for all tiles"):
        ss.thin(band, max_error="1%", seamless=True)


@pytest.mark.parametrize("holes", ["nodata", "nan", "alpha"])
def test_the_manuals_recipe_runs_on_a_local_cluster(rng, tmp_path, holes):
    from dask.distributed import Client

    manual, recipe = (Path(__file__).parents[3] / "docs/rasters.md").read_text(), {"__name__": "__main__"}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[-2], recipe)
    band = (1 + 500 * hills(rng, (70, 97))).astype("u2" if holes == "alpha" else "f4")
    band[:40, :36] = blank = {"nodata": -9999, "nan": np.nan, "alpha": 0}[holes]
    bands = np.stack([band, band.clip(0, 1) * 65535]) if holes == "alpha" else band[None]
    labels = {"scales": [0.5] * len(bands), "units": ["m"] * len(bands)}
    marking = {"nodata": {"nodata": blank}, "nan": {}, "alpha": {"alpha": "yes"}}[holes]
    path = write(tmp_path / "in.tif", bands, labels=labels, **marking)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        files = recipe["thin_raster"](client, path, tmp_path, 0.5, side=32)
    joined = np.full_like(band, blank)
    for kept in files:
        ss.restore(kept, "back.tif")
        with rasterio.open("back.tif") as tile:
            column, row = map(round, ~NORTH_UP * (tile.bounds.left, tile.bounds.top))
            joined[row : row + tile.height, column : column + tile.width] = tile.read(1)
            assert (tile.scales[0], tile.units[0]) == (0.5, "m")
    assert len(files) == 11 and np.allclose(joined, band, rtol=0, atol=0.5, equal_nan=True)
