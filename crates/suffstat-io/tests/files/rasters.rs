//! TIFF files as GDAL and tifffile write them. `rasters/README.md` says what they hold.

use std::path::Path;

use suffstat_io::{BitDepth, Cause, Error, Image, SampleOptions, read_samples};
use tiff::encoder::{TiffEncoder, colortype::Gray8};
use tiff::tags::Tag;

use crate::scratch::{as_image, saved, written};

fn read(path: impl AsRef<Path>) -> Result<Image, Error> {
    read_samples(path, &SampleOptions::default()).map(as_image)
}

fn specimen(name: &str) -> Result<Image, Error> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/rasters");
    read(folder.join(name).with_extension("tif"))
}

#[test]
fn every_layout_gives_the_values_as_stored() {
    // The name, the bands, the side of the hole in the top left corner, and the tolerance.
    for (name, bands, hole, tolerance) in [
        ("lzw_tiles", 1, 0, 0.0),
        ("zstd_planar", 4, 0, 0.0),
        ("packbits_12_bits", 1, 0, 0.0),
        ("min_is_white", 1, 0, 0.0),
        ("rgb_and_infrared", 4, 0, 0.0),
        ("jpeg_ycbcr", 3, 0, 4.0),
        ("alpha", 1, 5, 0.0),
        ("mask_overviews", 1, 5, 0.0),
        ("nodata_in_one_band", 2, 5, 0.0),
        ("absent_tile", 1, 16, 0.0),
    ] {
        let image = specimen(name).unwrap();
        assert_eq!([image.width, image.height, image.channel_count], [21, 18, bands], "{name}");
        for (index, &value) in image.values.iter().enumerate() {
            let (band, row, column) = (index / (21 * 18), index / 21 % 18, index % 21);
            let error = (value - (40 * band + 3 * row + 2 * column) as f64).abs();
            let is_hole = row.max(column) < hole && (name, band) != ("nodata_in_one_band", 0);
            let is_right = if is_hole { value.is_nan() } else { error <= tolerance };
            assert!(is_right, "{name}: {value} at {band}, {row}, {column}");
        }
    }
}

#[test]
fn a_stack_behind_one_directory_is_refused() {
    assert!(matches!(specimen("imagej_stack").unwrap_err().cause, Cause::Unsupported { .. }));
}

#[test]
fn a_tiff_is_turned_upright() {
    let upright = [
        [1, 2, 3, 4, 5, 6],
        [3, 2, 1, 6, 5, 4],
        [6, 5, 4, 3, 2, 1],
        [4, 5, 6, 1, 2, 3],
        [1, 4, 2, 5, 3, 6],
        [4, 1, 5, 2, 6, 3],
        [6, 3, 5, 2, 4, 1],
        [3, 6, 2, 5, 1, 4],
    ];
    for (orientation, values) in (1u16..).zip(upright) {
        let file = saved("tif", "");
        let mut encoder = TiffEncoder::new(file.as_file()).unwrap();
        let mut page = encoder.new_image::<Gray8>(3, 2).unwrap();
        page.encoder().write_tag(Tag::Orientation, orientation).unwrap();
        page.write_data(&[1, 2, 3, 4, 5, 6]).unwrap();
        let image = read(&file).unwrap();
        assert_eq!(image.width, if orientation < 5 { 3 } else { 2 });
        assert_eq!(image.values, values.map(f64::from), "{orientation}");
    }
}

#[test]
fn no_valid_pixel_is_rounded_into_a_hole() {
    use BitDepth::{Eight, Float, Sixteen};
    let nan = f64::NAN;
    for (depth, channels, marker, values, expected) in [
        (Sixteen, 1, 0.0, vec![0.3, -8.0, nan], vec![1.0, 1.0, nan]),
        (Eight, 1, 255.0, vec![254.7, 300.0, nan], vec![254.0, 254.0, nan]),
        (Eight, 1, 9.0, vec![8.7, 9.2], vec![8.0, 10.0]),
        // Each pixel keeps a value in some colour.
        (Eight, 3, 0.0, vec![0.2, 9.0, 0.0, 0.0, 0.0, 0.0], vec![1.0, 9.0, nan, nan, nan, nan]),
        (Float, 2, 1.0, vec![1.0 + 1e-12, 5.0], vec![1f32.next_up().into(), 5.0]),
    ] {
        let image = Image::new(values.len() / channels, 1, channels, depth, values);
        let bytes = written("tif", |outputs, path| outputs.image(path, &image, Some(marker)));
        let back = read(saved("tif", bytes.unwrap())).unwrap();
        assert_eq!(format!("{:?}", back.values), format!("{expected:?}"));
    }
}

#[test]
fn a_narrow_array_is_noted_as_an_image() {
    for (shape, notes) in [([50, 2], 1), ([2, 50], 1), ([10, 10], 0)] {
        let bytes = written("npy", |outputs, path| outputs.npy(path, &shape, &[1.0; 100]));
        assert_eq!(read(saved("npy", bytes.unwrap())).unwrap().notes.len(), notes);
    }
}
