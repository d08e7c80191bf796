//! Arrays and pictures, whole and damaged.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use proptest::prelude::*;
use proptest::sample::Index;
use suffstat_io::{
    BitDepth, Cause, Dialect, Error, Image, SampleFile, SampleOptions, read_samples,
};
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::{CMYK8, Gray8, Gray64Float, GrayI32};
use tiff::{TiffResult, tags::Tag};

use crate::scratch::{as_image, saved, written};

fn read(extension: &str, bytes: &[u8], missing: Option<f64>) -> Result<SampleFile, Error> {
    let dialect = Dialect { missing: missing.map(Into::into), ..Default::default() };
    let options = SampleOptions { dialect, ..Default::default() };
    read_samples(saved(extension, bytes), &options)
}

fn image(extension: &str, bytes: &[u8], missing: Option<f64>) -> Image {
    as_image(read(extension, bytes, missing).unwrap())
}

fn npy(element: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn encoded(extension: &str, image: &Image, missing: Option<f64>) -> Vec<u8> {
    written(extension, |outputs, path| outputs.image(path, image, missing)).unwrap()
}

/// 3 wide and 2 high, with a hole in the second pixel.
fn ramp(channels: usize, depth: BitDepth) -> Image {
    let step = if depth == BitDepth::Eight { 10.0 } else { 3001.0 };
    let values = (0..6 * channels).map(|i| if i % 6 == 1 { f64::NAN } else { step * i as f64 });
    Image::new(3, 2, channels, depth, values.collect())
}

/// 16 wide and 8 high, dark on the left, and marked to be shown turned clockwise.
fn turned_jpeg() -> Vec<u8> {
    let pixels: Vec<u8> = (0..128).map(|i| if i % 16 < 8 { 0 } else { 200 }).collect();
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.write_image(&pixels, 16, 8, ExtendedColorType::L8).unwrap();
    bytes.into_inner()
}

/// Three pixels of two bits each: entries 2, 0 and 1. Entry 0 is transparent.
fn palette_png(palette: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(palette);
    encoder.set_trns(&[0]);
    encoder.write_header().unwrap().write_image_data(&[0b1000_0100]).unwrap();
    bytes
}

fn tiff(write: impl FnOnce(&mut TiffEncoder<&mut Cursor<Vec<u8>>>) -> TiffResult<()>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    write(&mut TiffEncoder::new(&mut bytes).unwrap()).unwrap();
    bytes.into_inner()
}

#[test]
fn arrays_of_any_order_and_type() {
    let planes = Image::new(2, 1, 3, BitDepth::Eight, vec![1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!(image("npy", &npy("|u1", "False", "(1, 2, 3)", &[1, 2, 3, 4, 5, 6]), None), planes);
    assert_eq!(image("npy", &npy("|u1", "True", "(1, 2, 3)", &[1, 4, 2, 5, 3, 6]), None), planes);
    assert_eq!(
        image("npy", &npy(">i2", "False", "(1, 2)", &[255, 254, 1, 0]), None).values,
        [-2.0, 256.0]
    );
    let floats = [1.5f32, -9999.9].map(f32::to_le_bytes).concat();
    let Ok(SampleFile::Signal(signal)) =
        read("npy", &npy("<f4", "False", "(2,)", &floats), Some(-9999.9))
    else {
        panic!()
    };
    assert_eq!(format!("{:?}", signal.values()), "[1.5, NaN]");
}

#[test]
fn every_integer_and_float_type_is_read() {
    macro_rules! both_orders {
        ($($code:literal $number:ty),*) => {[$(
            (concat!("<", $code), [3 as $number, 100 as $number].map(<$number>::to_le_bytes).concat()),
            (concat!(">", $code), [3 as $number, 100 as $number].map(<$number>::to_be_bytes).concat()),
        )*]};
    }
    let types = both_orders!(
        "i1" i8, "i2" i16, "i4" i32, "i8" i64, "u1" u8, "u2" u16, "u4" u32, "u8" u64, "f4" f32, "f8" f64
    );
    for (element, data) in types.into_iter().chain([("<f2", vec![0x00, 0x42, 0x40, 0x56])]) {
        let read = image("npy", &npy(element, "False", "(1, 2)", &data), None);
        assert_eq!(read.values, [3.0, 100.0], "{element}");
    }
}

#[test]
fn a_palette_is_grey_or_colour_and_its_clear_entries_are_holes() {
    let grey = image("png", &palette_png(&[9, 9, 9, 50, 50, 50, 200, 200, 200]), None);
    assert_eq!(format!("{:?}", grey.values), "[200.0, NaN, 50.0]");
    let colour = image("png", &palette_png(&[9, 9, 9, 1, 2, 3, 4, 5, 6]), None);
    assert_eq!(format!("{:?}", colour.values), "[4.0, NaN, 1.0, 5.0, NaN, 2.0, 6.0, NaN, 3.0]");
}

#[test]
fn a_tiff_of_wide_numbers_keeps_them() {
    let signed = tiff(|file| file.write_image::<GrayI32>(2, 1, &[-70_000, 16_777_217]));
    assert_eq!(image("tif", &signed, None).values, [-70_000.0, 16_777_217.0]);
    let double = tiff(|file| file.write_image::<Gray64Float>(2, 1, &[0.1, 1e200]));
    assert_eq!(image("tiff", &double, None).values, [0.1, 1e200]);
}

#[test]
fn a_tiff_of_inks_a_palette_or_several_pages_is_refused() {
    let inks = tiff(|file| file.write_image::<CMYK8>(1, 1, &[1, 2, 3, 4]));
    let pages = tiff(|file| (0..2).try_for_each(|_| file.write_image::<Gray8>(1, 1, &[7])));
    let palette = tiff(|file| {
        let mut page = file.new_image::<Gray8>(1, 1)?;
        page.encoder().write_tag(Tag::PhotometricInterpretation, 3u16)?;
        page.encoder().write_tag(Tag::ColorMap, &[500u16; 768][..])?;
        page.write_data(&[7])
    });
    for bytes in [inks, pages, palette] {
        let error = read("tif", &bytes, None).unwrap_err();
        assert!(matches!(error.cause, Cause::Unsupported { .. }), "{error}");
    }
}

#[test]
fn pictures_read_back_with_their_depth_and_holes() {
    use BitDepth::{Eight, Float, Sixteen};
    for (extension, depth) in
        [("png", Eight), ("png", Sixteen), ("tif", Eight), ("tif", Sixteen), ("tif", Float)]
    {
        for (channels, missing) in
            [(1, None), (3, None), (1, Some(255.0)), (3, Some(255.0)), (1, Some(-0.5))]
        {
            let original = ramp(channels, depth);
            let mut back = image(extension, &encoded(extension, &original, missing), missing);
            (back.nodata, back.profile, back.notes) = Default::default();
            assert_eq!(format!("{back:?}"), format!("{original:?}"), "{extension} {missing:?}");
        }
    }
}

#[test]
fn a_pgm_keeps_its_own_units() {
    let grey = image("pgm", b"P2\n3 1\n1023\n0 511 1023\n", None);
    assert_eq!(grey, Image::new(3, 1, 1, BitDepth::Sixteen, vec![0.0, 511.0, 1023.0]));
}

#[test]
fn a_jpeg_is_turned_upright() {
    let upright = image("JPG", &turned_jpeg(), None);
    assert_eq!((upright.width, upright.height), (8, 16));
    assert!(upright.values[7] < 5.0 && upright.values[120] > 195.0);
}

#[test]
fn false_claims_and_infinity_are_refused() {
    for (extension, bytes) in [
        ("npy", npy("<f8", "False", "(4000000000,)", &[0; 8])),
        ("npy", npy("<f8", "False", "(4294967296, 4294967296)", &[0; 8])),
        ("npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".into()),
        ("pgm", b"P5\n16000 16000\n255\nabc".into()),
    ] {
        let cause = read(extension, &bytes, None).unwrap_err().cause;
        assert!(matches!(cause, Cause::Malformed { .. }));
    }
    let infinite = npy("<f8", "False", "(1,)", &f64::INFINITY.to_le_bytes());
    assert!(matches!(read("npy", &infinite, None).unwrap_err().cause, Cause::Infinite { .. }));
}

fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("npy", npy("<u2", "True", "(2, 3)", &[7; 12])),
        ("jpg", turned_jpeg()),
        ("pgm", b"P5\n3 2\n255\nabcdef".into()),
        ("png", encoded("png", &ramp(3, BitDepth::Sixteen), None)),
        ("png", palette_png(&[9, 9, 9, 1, 2, 3, 4, 5, 6])),
        ("tif", encoded("tif", &ramp(1, BitDepth::Float), None)),
        ("tif", encoded("tif", &ramp(3, BitDepth::Eight), None)),
        ("tif", include_bytes!("rasters/lzw_tiles.tif").into()),
        ("tif", include_bytes!("rasters/zstd_planar.tif").into()),
        ("tif", include_bytes!("rasters/jpeg_ycbcr.tif").into()),
        ("tif", include_bytes!("rasters/mask_overviews.tif").into()),
        ("csv", "Tank é\n# t;y\ndate;y\n2024-02-28 10:00;1,5\n1.3.2024;\"2\"\n".into()),
        ("csv", b"y\r\n1.5\r\n\r\nNA\r\n-2e3\r\n".into()),
        ("csv", b"t  y\n1e3  2\n20.5 3\n7 4\n".into()),
    ]
}

proptest! {
    #![proptest_config(suffstat_testkit::config(128))]

    #[test]
    fn a_cut_array_or_picture_is_refused_or_complete(cut: Index) {
        for (extension, bytes) in specimens() {
            let whole = read(extension, &bytes, None).unwrap();
            if let Ok(part) = read(extension, &bytes[..cut.index(bytes.len())], None) && extension != "csv" {
                prop_assert_eq!(format!("{part:?}"), format!("{whole:?}"));
            }
        }
    }

    #[test]
    fn an_altered_file_is_refused_or_consistent(
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"\0\xff\n\r\t \"#,;.-:e9"[..])]),
            1..5,
        ),
    ) {
        for (extension, mut bytes) in specimens() {
            for (place, byte) in &edits {
                *place.get_mut(&mut bytes) = *byte;
            }
            match read(extension, &bytes, None) {
                Ok(SampleFile::Image(image)) => {
                    prop_assert_eq!(image.values.len(), image.width * image.height * image.channel_count);
                    prop_assert!(image.values.len() < 1 << 22);
                }
                Ok(SampleFile::Signal(signal)) => {
                    prop_assert!(!signal.values().iter().any(|value| value.is_infinite()));
                    prop_assert!(signal.time().is_none_or(|time| time.offsets().is_sorted_by(|a, b| a < b)));
                }
                Err(error) => prop_assert!(error.to_string().contains(extension)),
            }
        }
    }
}
