//! Columns whose names make a vector, such as `normal_x` and `normal_y`.

use std::collections::BTreeMap;

const NORMAL_WORDS: [&str; 5] = ["nor", "norm", "normal", "normals", "nrm"];
/// `vp` is the Point Cloud Library's.
const ORIGIN_WORDS: [&str; 4] = ["origin", "origins", "viewpoint", "vp"];

/// The words of a name in lower case, without a unit in brackets.
pub(crate) fn words(name: &str) -> Vec<String> {
    let name = name.split(['(', '[']).next().unwrap_or_default();
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

pub(crate) fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// A name split into its axis and the rest: `normal_y` and `NormalY` are axis 1 of `normal`.
pub(crate) struct Component {
    pub(crate) stem: Vec<String>,
    pub(crate) axis: usize,
}

impl Component {
    pub(crate) fn of(name: &str) -> Option<Self> {
        const AXES: [char; 3] = ['x', 'y', 'z'];
        let mut stem = words(name);
        let alone = stem.iter().rposition(|word| word.len() == 1 && word.ends_with(AXES));
        let last = || stem.iter().rposition(|word| word.ends_with(AXES));
        let (word, letter) = match alone.or_else(last) {
            Some(word) => (word, stem[word].pop()?),
            None => (0, stem.first_mut().filter(|word| word.starts_with(AXES))?.remove(0)),
        };
        if stem[word].is_empty() {
            stem.remove(word);
        }
        Some(Self { stem, axis: AXES.iter().position(|&axis| axis == letter)? })
    }
}

/// Columns whose names differ only in the axis.
pub(crate) struct Vector {
    pub(crate) stem: Vec<String>,
    pub(crate) axes: [Vec<usize>; 3],
}

impl Vector {
    /// Those with at least two axes, which keeps out `index` and `intensity`.
    pub(crate) fn all(
        names: &[String],
        columns: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Self> {
        Self::grouped(columns, |column| Component::of(&names[column]))
    }

    /// The columns `I,J,K`, in which measuring machines give the normal.
    pub(crate) fn all_ijk(
        names: &[String],
        columns: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Self> {
        Self::grouped(columns, |column| {
            let mut stem = words(&names[column]);
            let letter = stem.pop()?;
            Some(Component { stem, axis: ["i", "j", "k"].iter().position(|&axis| axis == letter)? })
        })
    }

    fn grouped(
        columns: impl Iterator<Item = usize>,
        component: impl Fn(usize) -> Option<Component>,
    ) -> impl Iterator<Item = Self> {
        let mut by_stem = BTreeMap::<_, [Vec<usize>; 3]>::new();
        for column in columns {
            if let Some(Component { stem, axis }) = component(column) {
                by_stem.entry(stem).or_default()[axis].push(column);
            }
        }
        let vectors = by_stem.into_iter().map(|(stem, axes)| Self { stem, axes });
        vectors.filter(|vector| vector.axes.iter().filter(|axis| !axis.is_empty()).count() > 1)
    }

    /// After another word, as in `force_x_N`, an `n` is a unit.
    pub(crate) fn is_normal(&self) -> bool {
        self.stem.first().is_some_and(|word| word == "n") || self.is_called(&NORMAL_WORDS)
    }

    /// With a `w` beside them, `ox,oy,oz` are an orientation.
    pub(crate) fn is_origin(&self, names: &[String]) -> bool {
        let is_named = self.stem.first().is_some_and(|word| word == "o");
        (is_named || self.is_called(&ORIGIN_WORDS)) && self.scalar_part(names).is_none()
    }

    /// The column `w` that makes it a quaternion.
    pub(crate) fn scalar_part(&self, names: &[String]) -> Option<usize> {
        let wanted = self.stem.concat() + "w";
        names.iter().position(|name| words(name).concat() == wanted)
    }

    pub(crate) fn is_called(&self, names: &[&str]) -> bool {
        has_any(&self.stem, names)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().flatten().copied()
    }

    /// `None` unless each of these axes has exactly one column.
    pub(crate) fn select(&self, axes: impl IntoIterator<Item = usize>) -> Option<Vec<usize>> {
        let only =
            |axis: usize| if let [column] = self.axes[axis][..] { Some(column) } else { None };
        axes.into_iter().map(only).collect()
    }
}
