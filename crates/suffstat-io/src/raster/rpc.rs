//! A sensor's rational polynomial coefficients, from the text files that come beside a satellite's picture.

/// In the order of the TIFF tag: each one's name in an `.RPB` file, and in an `_RPC.TXT` file.
const ERRORS: [[&str; 2]; 2] = [["errBias", "ERR_BIAS"], ["errRand", "ERR_RAND"]];
const NUMBERS: [[&str; 2]; 10] = [
    ["lineOffset", "LINE_OFF"],
    ["sampOffset", "SAMP_OFF"],
    ["latOffset", "LAT_OFF"],
    ["longOffset", "LONG_OFF"],
    ["heightOffset", "HEIGHT_OFF"],
    ["lineScale", "LINE_SCALE"],
    ["sampScale", "SAMP_SCALE"],
    ["latScale", "LAT_SCALE"],
    ["longScale", "LONG_SCALE"],
    ["heightScale", "HEIGHT_SCALE"],
];
const POLYNOMIALS: [[&str; 2]; 4] = [
    ["lineNumCoef", "LINE_NUM_COEFF"],
    ["lineDenCoef", "LINE_DEN_COEFF"],
    ["sampNumCoef", "SAMP_NUM_COEFF"],
    ["sampDenCoef", "SAMP_DEN_COEFF"],
];
const TERMS: usize = 20;
/// The tag's value for an error that is not known.
const UNKNOWN: f64 = -1.0;

/// The tag's 92 numbers, if the text has them all. One form lists a polynomial's terms after its name, and the other
/// numbers each term's name.
pub(super) fn coefficients(text: &str) -> Option<Vec<f64>> {
    let is_gap = |letter: char| letter.is_whitespace() || "=:;,()".contains(letter);
    let words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    let after = |name: &str, skipped: usize| {
        let place = words.iter().position(|word| word.eq_ignore_ascii_case(name))?;
        words.get(place + 1 + skipped)?.parse().ok().filter(|number: &f64| number.is_finite())
    };
    let number = |[one, other]: [&str; 2]| after(one, 0).or_else(|| after(other, 0));
    let terms = POLYNOMIALS.into_iter().flat_map(|[listed, numbered]| {
        (0..TERMS).map(move |term| {
            after(listed, term).or_else(|| after(&format!("{numbered}_{}", term + 1), 0))
        })
    });
    let errors = ERRORS.map(|names| number(names).or(Some(UNKNOWN)));
    errors.into_iter().chain(NUMBERS.map(number)).chain(terms).collect()
}
