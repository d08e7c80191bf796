//! Comparing what an example printed with what its page shows.

/// Processors differ in their vector instructions, and so in how sums round. A search can carry that this far.
const TOLERANCE: f64 = 0.02;

/// Whether both have the same words, and about the same figures. Whole numbers without a comma, such as years and
/// small counts, must be equal.
pub fn agrees(shown: &str, printed: &str) -> bool {
    let (shown, printed) = (tokens(shown), tokens(printed));
    shown.len() == printed.len()
        && shown.iter().zip(&printed).all(|(a, b)| a == b || are_close(a, b))
}

/// Runs of digits with their signs and marks, and single other characters. Spaces only divide them.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (token, after) =
            rest.split_at(number_length(rest.as_bytes()).unwrap_or(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// A comma separates thousands only in a number without a fraction. Otherwise it ends a cell.
fn number_length(text: &[u8]) -> Option<usize> {
    let digits =
        |start: usize| text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = usize::from(text[0] == b'-');
    let mut end = start + Some(digits(start)).filter(|&count| count > 0)?;
    if text.get(end) == Some(&b'.') && digits(end + 1) > 0 {
        return Some(end + 1 + digits(end + 1));
    }
    while text.get(end) == Some(&b',')
        && digits(end + 1) == 3
        && text.get(end + 4).is_none_or(|next| !b".-".contains(next))
    {
        end += 4;
    }
    Some(end)
}

fn are_close(shown: &str, printed: &str) -> bool {
    let value = |token: &str| {
        token.replace(',', "").parse::<f64>().ok().filter(|_| token.contains([',', '.']))
    };
    let last_place =
        shown.split_once('.').map_or(1.0, |(_, fraction)| 0.1f64.powi(fraction.len() as i32));
    value(shown)
        .zip(value(printed))
        .is_some_and(|(a, b)| (a - b).abs() <= (TOLERANCE * a.abs()).max(1.5 * last_place))
}

#[cfg(test)]
mod tests {
    use super::agrees;

    #[test]
    fn rounding_is_forgiven_and_nothing_else() {
        let shown = "step at 1899: 37.66 nats in 15,674 rows, off by -0.001";
        assert!(agrees(shown, "step at 1899:  37.71 nats in 15,680 rows, off by -0.002\n"));
        for [old, new] in [
            ["1899", "1900"],
            ["37.66", "39.66"],
            ["15,674", "16,674"],
            ["step", "kink"],
            ["-0.001", "0.001"],
            [" rows", ""],
        ] {
            assert!(!agrees(shown, &shown.replace(old, new)), "{new}");
        }
    }
}
