//! Which columns are a point's coordinates, and which its normal and its ray.

use crate::{
    Cause, Error, Message, PointOptions, ReadOption, Table,
    unnamed_columns::{Convention, UnnamedColumns, has_unit_length, is_unnamed, is_whole, numbers},
    vector_names::{Component, Vector, has_any, words},
};

const HIT_NAMES: [&str; 2] = ["hit", "ishit"];
const GROUP_NAME: &str = "group";
/// Marks the normals that were not measured. `suffstat surface` writes it beside its kept contacts.
const ESTIMATED_NAME: &str = "estimatednormal";
const POSITION_WORDS: [&str; 7] =
    ["p", "pos", "position", "point", "points", "contact", "translation"];
/// Words for a column that may be a third coordinate, although it is not named like the other two.
const HEIGHT_WORDS: [&str; 6] = ["z", "height", "depth", "elevation", "altitude", "alt"];
/// Words for a column that orders the rows. `0` is what an unnamed first column is called.
const SEQUENCE_WORDS: [&str; 16] = [
    "0",
    "t",
    "ts",
    "time",
    "timestamp",
    "stamp",
    "sec",
    "seconds",
    "date",
    "index",
    "idx",
    "i",
    "id",
    "row",
    "sample",
    "frame",
];

pub(crate) struct Roles {
    pub(crate) coords: Vec<usize>,
    /// One for each coordinate, or none.
    pub(crate) normals: Vec<usize>,
    /// One for each coordinate, or none.
    pub(crate) origins: Vec<usize>,
    pub(crate) hit: Option<usize>,
    pub(crate) group: Option<usize>,
    /// Unset if the caller named the normals, which are then believed.
    pub(crate) estimated: Option<usize>,
    pub(crate) noise: Option<usize>,
    pub(crate) value: Option<usize>,
    pub(crate) notes: Vec<Message>,
}

impl Roles {
    pub(crate) fn assign(
        table: &Table,
        options: &PointOptions,
        convention: Convention,
    ) -> Result<Self, Error> {
        let find = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()
        };
        let declines_normals = options.normals == ["none"];
        let declines_origins = options.origins == ["none"];
        let declines_hit = options.hit.as_slice() == ["none"];
        let declines_group = options.group.as_slice() == ["none"];
        let mut roles = Self {
            coords: find(&options.coords)?,
            normals: if declines_normals { Vec::new() } else { find(&options.normals)? },
            origins: if declines_origins { Vec::new() } else { find(&options.origins)? },
            hit: if declines_hit { None } else { find(options.hit.as_slice())?.pop() },
            group: if declines_group { None } else { find(options.group.as_slice())?.pop() },
            estimated: None,
            noise: find(options.noise.as_slice())?.pop(),
            value: find(options.value.as_slice())?.pop(),
            notes: Vec::new(),
        };
        let taken: Vec<_> = roles.taken().collect();
        if let Some(again) = (1..taken.len()).find(|&i| taken[..i].contains(&taken[i])) {
            let name = table.names()[taken[again]].clone();
            return Err(table.error(Cause::ColumnUsedTwice { name }));
        }
        let free = (0..table.names().len()).filter(|column| !taken.contains(column));
        let called = |names: &[&str]| {
            free.clone().find(|&column| names.contains(&&*words(&table.names()[column]).concat()))
        };
        roles.hit = roles.hit.or_else(|| called(&HIT_NAMES));
        roles.group = roles.group.or_else(|| called(&[GROUP_NAME]));
        roles.estimated = called(&[ESTIMATED_NAME]);
        let (mut normals, others): (Vec<_>, Vec<_>) =
            Vector::all(table.names(), free.clone()).partition(Vector::is_normal);
        if normals.is_empty() {
            normals = Vector::all_ijk(table.names(), free)
                .filter(|ijk| is_direction(table, ijk))
                .collect();
        }
        let (mut origins, mut others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|vector| vector.is_origin(table.names()));
        let spoken_for: Vec<_> = normals.iter().chain(&origins).flat_map(Vector::columns).collect();
        if roles.coords.is_empty() {
            let spare = roles.spare_numbers(table);
            if spare.iter().filter(|column| !spoken_for.contains(column)).count() < 2 {
                // Nothing else could be the rays' ends, so these are the points themselves.
                others.append(&mut origins);
            }
            if is_unnamed(table) {
                let (dimension, seeks_normals) = (options.dimension, options.normals.is_empty());
                let columns = UnnamedColumns { table, convention, dimension, seeks_normals };
                let reading = columns.read(&spare)?.ok_or_else(|| which_coords(table))?;
                roles.coords = reading.coords;
                roles.normals.extend(reading.normals);
                roles.notes.extend(reading.notes);
            } else {
                roles.coords_by_name(table, &others, &spoken_for, options.dimension)?;
            }
        }
        let found = roles.coords.len();
        if !(2..=3).contains(&found) || options.dimension.is_some_and(|wanted| wanted != found) {
            let expected = options.dimension.map_or("2 or 3".into(), |wanted| wanted.to_string());
            let columns = table.listed(roles.coords);
            return Err(table.error(Cause::Dimension { columns, expected }));
        }
        let which_normals = |candidates| table.error(Cause::WhichNormals { candidates });
        if declines_normals {
            roles.normals.clear();
        } else if roles.normals.is_empty() && !normals.is_empty() {
            roles.normals = roles.components(table, &normals).map_err(which_normals)?;
        } else if ![0, found].contains(&roles.normals.len()) {
            return Err(which_normals(table.listed(roles.normals)));
        }
        roles.estimated.take_if(|_| !options.normals.is_empty() || roles.normals.is_empty());
        // A field's values are measured at points, not at the ends of rays.
        let finds_rays = roles.value.is_none();
        if declines_hit || options.hit.is_none() && !finds_rays {
            roles.hit = None;
        }
        roles.group.take_if(|_| declines_group);
        let which_origins = |candidates| table.error(Cause::WhichOrigins { candidates });
        if finds_rays && options.origins.is_empty() && !origins.is_empty() {
            roles.origins = roles.components(table, &origins).map_err(which_origins)?;
        } else if ![0, found].contains(&roles.origins.len()) {
            return Err(which_origins(table.listed(roles.origins)));
        }
        Ok(roles)
    }

    fn taken(&self) -> impl Iterator<Item = usize> {
        let vectors = self.coords.iter().chain(&self.normals).chain(&self.origins);
        let singles = [self.hit, self.group, self.estimated, self.noise, self.value];
        vectors.copied().chain(singles.into_iter().flatten())
    }

    fn spare_numbers(&self, table: &Table) -> Vec<usize> {
        let mut spare = table.numeric_columns();
        spare.retain(|&column| self.taken().all(|taken| taken != column));
        spare
    }

    fn coords_by_name(
        &mut self,
        table: &Table,
        vectors: &[Vector],
        spoken_for: &[usize],
        dimension: Option<usize>,
    ) -> Result<(), Error> {
        let ambiguous = || which_coords(table);
        let words = |column: usize| words(&table.names()[column]);
        let mut spare = self.spare_numbers(table);
        spare.retain(|column| {
            !spoken_for.contains(column)
                && !words(*column)
                    .first()
                    .is_some_and(|word| SEQUENCE_WORDS.contains(&word.as_str()))
        });
        if vectors.is_empty() {
            // A lone `x` beside `force` is more likely a misspelt header than a position.
            let is_axis = |&column: &usize| matches!(words(column).concat().as_str(), "x" | "y");
            if !(2..=3).contains(&spare.len()) || spare.iter().any(is_axis) {
                return Err(ambiguous());
            }
            self.coords = spare;
            self.note_coords(table);
            return Ok(());
        }
        let rank = |vector: &Vector| (vector.stem.is_empty(), vector.is_called(&POSITION_WORDS));
        let best = vectors.iter().map(rank).max();
        let likeliest: Vec<_> =
            vectors.iter().filter(|vector| Some(rank(vector)) == best).collect();
        let [vector] = likeliest[..] else { return Err(ambiguous()) };
        let axes = if vector.axes[2].is_empty() { 0..2 } else { 0..3 };
        self.coords = vector.select(axes).ok_or_else(ambiguous)?;
        if vectors.len() > 1 && !vector.stem.is_empty() {
            self.note_coords(table);
        }
        spare.retain(|&column| {
            !vectors.iter().flat_map(Vector::columns).any(|other| other == column)
        });
        if self.coords.len() == 2 && dimension.is_none() && !spare.is_empty() {
            if spare.iter().any(|&column| has_any(&words(column), &HEIGHT_WORDS)) {
                return Err(ambiguous());
            }
            self.note_coords(table);
        }
        Ok(())
    }

    /// Follows the coordinates' own axes, so that the coordinates `x,z` get the normal `nx,nz`.
    /// Fails with the candidates' names unless there is one vector that has those axes.
    fn components(&self, table: &Table, vectors: &[Vector]) -> Result<Vec<usize>, Vec<String>> {
        let axis = |&column: &usize| Some(Component::of(&table.names()[column])?.axis);
        let named: Option<Vec<_>> = self.coords.iter().map(axis).collect();
        let axes = named.unwrap_or_else(|| (0..self.coords.len()).collect());
        let columns = if let [vector] = vectors { vector.select(axes) } else { None };
        columns.ok_or_else(|| table.listed(vectors.iter().flat_map(Vector::columns)))
    }

    fn note_coords(&mut self, table: &Table) {
        let names = table.listed(self.coords.iter().copied());
        let choice = Message::from(format!("{names:?} were taken as the coordinates; "));
        self.notes.push(choice.then(ReadOption::Coords).then(" sets them"));
    }
}

fn which_coords(table: &Table) -> Error {
    table.error(Cause::WhichCoordinates { available: table.listed(0..table.names().len()) })
}

/// `i,j,k` also index a grid, and are then whole numbers of any size.
fn is_direction(table: &Table, ijk: &Vector) -> bool {
    numbers(table, &ijk.columns().collect::<Vec<_>>())
        .is_ok_and(|axes| has_unit_length(&axes) || !axes.iter().all(|axis| is_whole(axis)))
}
