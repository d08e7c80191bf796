//! Arrays and pictures, whole and damaged.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use proptest::prelude::*;
use proptest::sample::Index;
use suffstat_io::{BitDepth, Cause, Error, Image, Outputs, SampleOptions, Samples, read_samples};

fn read(extension: &str, bytes: &[u8], missing: Option<f64>) -> Result<Samples, Error> {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_samples(file, &SampleOptions::default().missing(missing))
}

fn image(extension: &str, bytes: &[u8], missing: Option<f64>) -> Image {
    match read(extension, bytes, missing).unwrap() {
        Samples::Image(image) => image,
        Samples::Signal(_) => panic!("expected an image"),
    }
}

fn npy(element: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn encoded(extension: &str, image: &Image, missing: Option<f64>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut outputs) = (folder.path().join("out").with_extension(extension), Outputs::new());
    outputs.image(&path, image, missing).unwrap();
    outputs.commit().unwrap();
    std::fs::read(path).unwrap()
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
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder.write_image(&pixels, 16, 8, ExtendedColorType::L8).unwrap();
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
    let Ok(Samples::Signal(signal)) =
        read("npy", &npy("<f4", "False", "(2,)", &floats), Some(-9999.9))
    else {
        panic!()
    };
    assert_eq!(format!("{:?}", signal.values()), "[1.5, NaN]");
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
            let back = image(extension, &encoded(extension, &original, missing), missing);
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
        assert!(matches!(
            read(extension, &bytes, None).unwrap_err().cause,
            Cause::Malformed { .. }
        ));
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
        ("tif", encoded("tif", &ramp(1, BitDepth::Float), None)),
        ("tif", encoded("tif", &ramp(3, BitDepth::Eight), None)),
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
                Ok(Samples::Image(image)) => {
                    prop_assert_eq!(image.values.len(), image.width * image.height * image.channels);
                    prop_assert!(image.values.len() < 1 << 22);
                }
                Ok(Samples::Signal(signal)) => {
                    prop_assert!(!signal.values().iter().any(|value| value.is_infinite()));
                    prop_assert!(signal.time().is_none_or(|time| time.offsets().is_sorted_by(|a, b| a < b)));
                }
                Err(error) => prop_assert!(error.to_string().contains(extension)),
            }
        }
    }
}
