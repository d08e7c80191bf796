use crate::{
    error::Error,
    model::{
        sampling::autocovariance::{mean, mean_autocovariances},
        sampling::convergence::{effective_sample_size, r_hat},
    },
};

/// Autoregressive chains driven by Lehmer's generator, which any language reproduces to the bit.
/// `shape` takes the chain's index, the step and the state.
fn chains(count: u32, length: u32, memory: f64, shape: fn(f64, f64, f64) -> f64) -> Vec<Vec<f64>> {
    const MODULUS: u64 = (1 << 31) - 1;
    let mut lehmer = 1;
    let chain = |chain: u32| {
        let mut state = 0.0;
        let draw = |step: u32| {
            lehmer = lehmer * 48271 % MODULUS;
            state = memory * state + (lehmer as f64 / MODULUS as f64 - 0.5);
            shape(chain.into(), step.into(), state)
        };
        (0..length).map(draw).collect()
    };
    (0..count).map(chain).collect()
}

/// The figures are `rhat(method="rank")` and `ess(method="bulk")` of ArviZ 0.23.4.
#[test]
fn diagnostics_match_arviz() {
    let plain = |_, _, x| x;
    let cases = [
        ("independent", chains(4, 500, 0.0, plain), 0.9992011507892788, 2096.2500483310637),
        ("slow, odd", chains(4, 501, 0.9, plain), 1.0304344278162556, 116.50689427130818),
        ("antithetic", chains(4, 200, -0.3, plain), 1.003663193533931, 1499.6624686654768),
        ("capped", chains(2, 200, -0.9, plain), 1.0147593669940413, 1040.823996531185),
        ("apart", chains(4, 200, 0.5, |c, _, x| x + 0.3 * c), 1.4519408127182187, 8.28008391347734),
        (
            "spreads",
            chains(4, 200, 0.0, |c, _, x| x * (1.0 + c)),
            1.2076579955238702,
            766.1671748020713,
        ),
        (
            "drift",
            chains(2, 300, 0.5, |_, t, x| x + t / 300.0),
            1.3187942900354321,
            5.227060082008266,
        ),
        (
            "ties",
            chains(4, 250, 0.7, |_, _, x| (2.0 * x).floor()),
            1.021542771595777,
            153.5321097221195,
        ),
        (
            "binary",
            chains(3, 100, 0.6, |_, _, x| f64::from(x > 0.2)),
            1.007029517406576,
            98.99074382113092,
        ),
        ("shortest", chains(2, 4, 0.0, plain), 1.3323192533041692, 7.224719895935548),
        ("short", chains(3, 13, 0.5, plain), 1.1820273682085947, 17.416214945482675),
    ];
    for (name, chains, their_r_hat, their_size) in cases {
        let (ours, size) = (r_hat(&chains).unwrap(), effective_sample_size(&chains).unwrap());
        assert!((ours.unwrap() / their_r_hat - 1.0).abs() < 1e-10, "{name}: R-hat {ours:?}");
        assert!((size.unwrap() / their_size - 1.0).abs() < 1e-10, "{name}: size {size:?}");
    }
}

#[test]
fn autocovariances_match_direct_sums() {
    for length in [2, 3, 16, 37] {
        let draws = chains(3, length as u32, 0.6, |c, _, x| x + c).concat();
        for (lag, fast) in mean_autocovariances(&draws, length).into_iter().enumerate() {
            let of_chain = |x: &[f64]| -> f64 {
                x.iter().zip(&x[lag..]).map(|(a, b)| (a - mean(x)) * (b - mean(x))).sum()
            };
            let slow = draws.chunks(length).map(of_chain).sum::<f64>() / draws.len() as f64;
            assert!((fast - slow).abs() < 1e-14, "lag {lag} of {length}");
        }
    }
}

#[test]
fn constant_chains_claim_nothing() {
    for chains in [[[0.1; 50]; 2], [[0.1; 50], [0.7; 50]]] {
        assert_eq!(r_hat(&chains).unwrap(), None);
        assert_eq!(effective_sample_size(&chains).unwrap(), None);
    }
}

#[test]
fn bad_chains_are_refused() {
    assert!(matches!(r_hat(&[[0.0; 4]; 0]), Err(Error::BadParameter { .. })));
    assert!(matches!(r_hat(&[[1.0, 2.0, 3.0]]), Err(Error::BadParameter { .. })));
    assert!(matches!(
        r_hat(&[vec![0.0; 5], vec![0.0; 4]]),
        Err(Error::WrongLength { found: 4, .. })
    ));
    let holed = [[0.0; 4], [0.0, 1.0, f64::NAN, 2.0]];
    assert!(matches!(effective_sample_size(&holed), Err(Error::BadDraw { chain: 1, draw: 2, .. })));
}
