//! The form of a kernel, without its parameters.

use std::{fmt, str::FromStr};

use crate::{Error, KernelKind};

/// The most factors in all terms together.
const MAX_FACTORS: usize = 16;
/// Bounds the depth of brackets too.
const MAX_TOKENS: usize = 100;
const KINDS: [KernelKind; 10] = {
    use KernelKind::*;
    [
        SquaredExponential,
        Matern12,
        Matern32,
        Matern52,
        ThinPlate,
        Linear,
        Periodic,
        RationalQuadratic,
        Walk,
        Season,
    ]
};

/// A sum of products of [`KernelKind`]s, whose parameters a fit estimates.
///
/// Brackets are multiplied out, and each factor then has parameters of its own:
///
/// ```
/// let formula: suffstat_gpis::KernelFormula = "(linear + periodic) * se".parse()?;
/// assert_eq!(formula.to_string(), "linear*se+periodic*se");
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelFormula(pub(crate) Terms);

type Terms = Vec<Vec<KernelKind>>;

impl KernelFormula {
    /// Its kernel, if it has only one.
    pub fn single(&self) -> Option<KernelKind> {
        <[_; 1]>::try_from(self.0.concat()).ok().map(|[kind]| kind)
    }

    /// Whether a factor has a period.
    pub fn has_period(&self) -> bool {
        self.0.iter().flatten().any(|kind| kind.has_period())
    }

    /// Whether a kernel is among its factors.
    pub fn contains(&self, kind: KernelKind) -> bool {
        self.0.iter().flatten().any(|&own| own == kind)
    }
}

impl From<KernelKind> for KernelFormula {
    fn from(kind: KernelKind) -> Self {
        Self(vec![vec![kind]])
    }
}

impl fmt::Display for KernelFormula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let product = |term: &Vec<KernelKind>| {
            term.iter().map(ToString::to_string).collect::<Vec<_>>().join("*")
        };
        f.write_str(&self.0.iter().map(product).collect::<Vec<_>>().join("+"))
    }
}

impl FromStr for KernelFormula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spaced = ["+", "*", "(", ")"]
            .iter()
            .fold(text.to_lowercase(), |text, sign| text.replace(sign, &format!(" {sign} ")));
        let mut tokens = Tokens(spaced.split_whitespace().rev().collect());
        if tokens.0.len() > MAX_TOKENS {
            return Err(bad("the formula is too long"));
        }
        let formula = Self(tokens.sum()?);
        match tokens.0.pop() {
            Some(extra) => Err(bad(format!("expected + or * before {extra:?}"))),
            None if formula.contains(KernelKind::ThinPlate) && formula.single().is_none() => {
                Err(bad("the thin plate is valid only on its own domain"))
            }
            None => Ok(formula),
        }
    }
}

fn bad(reason: impl Into<String>) -> Error {
    Error::BadFormula { reason: reason.into() }
}

fn bounded(terms: Terms) -> Result<Terms, Error> {
    match terms.iter().flatten().count() > MAX_FACTORS {
        true => Err(bad(format!("the formula has more than {MAX_FACTORS} factors"))),
        false => Ok(terms),
    }
}

/// The next one is last.
struct Tokens<'a>(Vec<&'a str>);

impl Tokens<'_> {
    fn takes(&mut self, sign: &str) -> bool {
        self.0.pop_if(|next| *next == sign).is_some()
    }

    fn sum(&mut self) -> Result<Terms, Error> {
        let mut terms = self.product()?;
        while self.takes("+") {
            terms = bounded([terms, self.product()?].concat())?;
        }
        Ok(terms)
    }

    fn product(&mut self) -> Result<Terms, Error> {
        let mut terms = self.operand()?;
        while self.takes("*") {
            let others = self.operand()?;
            let products = terms
                .iter()
                .flat_map(|one| others.iter().map(move |other| [&one[..], other].concat()));
            terms = bounded(products.collect())?;
        }
        Ok(terms)
    }

    fn operand(&mut self) -> Result<Terms, Error> {
        match self.0.pop() {
            None | Some("+" | "*" | ")") => Err(bad("a kernel's name is missing")),
            Some("(") => {
                let terms = self.sum()?;
                if self.takes(")") { Ok(terms) } else { Err(bad("a bracket is not closed")) }
            }
            Some("steps") => Err(bad("steps are found only when no kernel is given")),
            Some(name) => {
                let kind = KINDS.into_iter().find(|kind| kind.to_string() == name);
                kind.map(|kind| vec![vec![kind]])
                    .ok_or_else(|| bad(format!("no kernel is called {name:?}")))
            }
        }
    }
}
