//! Tables and images go in, and come out, as users hold them.

use proptest::prelude::*;
use suffstat::{
    Budget,
    mrf::{Error, Grid, Samples},
};

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn pixels_and_rows_come_back_as_they_went_in(pixels in prop::collection::vec(any::<[u8; 3]>(), 12)) {
        let rows: Vec<[f64; 3]> = pixels.iter().map(|pixel| pixel.map(f64::from)).collect();
        let image = Samples::image(4, 3, 3, pixels.concat()).unwrap();
        for samples in [image, Samples::from_rows(Grid::chain(12).unwrap(), &rows).unwrap()] {
            assert!(samples.values()[12..24].iter().eq(rows.iter().map(|row| &row[1])));
            let thinned = suffstat::thin(&samples, Budget::Count(5)).unwrap();
            let kept_of = |all: &[f64]| -> Vec<f64> {
                thinned.kept().indices().iter().flat_map(|&i| all[3 * i..][..3].to_vec()).collect()
            };
            assert_eq!(samples.interleave(thinned.kept().values()).unwrap(), kept_of(&rows.concat()));
            assert_eq!(kept_of(&thinned.restored().interleaved()), kept_of(&rows.concat()));
        }
    }
}

#[test]
fn values_that_do_not_fill_their_shape_are_refused() {
    let (chain, grey) = (|| Grid::chain(2).unwrap(), Samples::image(2, 1, 1, [0, 1]).unwrap());
    for error in [
        Samples::image(2, 1, 1, [0; 6]).err(),
        Samples::image(2, 1, 0, [0; 0]).err(),
        Samples::from_rows(chain(), [[0.0; 1]; 4]).err(),
        Samples::from_rows(chain(), [[0.0; 0]; 2]).err(),
        Samples::from_rows(chain(), [vec![0.0], vec![0.0; 3]]).err(),
        Samples::image(1, 1, 2, [0, 1]).unwrap().interleave(&[0.0; 3]).err(),
        grey.srgb(255.0).err(),
    ] {
        assert!(matches!(error, Some(Error::WrongLength { .. })), "{error:?}");
    }
}
