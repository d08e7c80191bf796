//! The shape that tiles a lattice, and the steps that eliminate its inside.
//!
//! Equally spaced diagonals cut the plane into diamonds of one shape. A diagonal of pixels separates a
//! 4-neighbour lattice with 1/√2 of the pixels per unit length that a row needs, which saves more than half the
//! arithmetic. The diamonds' rims together are the lattice's skeleton.

use std::ops::Range;

/// A pixel by its two diagonals: row + column, and row − column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Site(pub(super) [i32; 2]);

impl Site {
    pub(super) fn at(row: i32, column: i32) -> Self {
        Self([row + column, row - column])
    }

    pub(super) fn row(self) -> i32 {
        (self.0[0] + self.0[1]) / 2
    }

    pub(super) fn column(self) -> i32 {
        (self.0[0] - self.0[1]) / 2
    }
}

/// The sparse lower triangle of one diamond's matrix, with room for all that elimination fills in.
///
/// Its nodes are the inner pixels in the order of nested dissection, then the rim's. Entries lie column
/// after column, each column's diagonal first, so the last are the dense triangle of the rim.
pub(crate) struct Diamond {
    pub(super) nodes: Vec<Site>,
    pub(crate) inner_count: usize,
    /// The first entry of each column, and one past the last.
    starts: Vec<usize>,
    /// The node of each entry's row.
    pub(crate) rows: Vec<u16>,
    /// For each inner column, the entry at which each pair of its rows meets, as a lower triangle.
    meetings: Vec<Vec<u16>>,
    /// Each coupling of the lattice lies in one diamond.
    pub(crate) links: Vec<Link>,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// The upper or left node, then the other.
    pub(crate) ends: [usize; 2],
    pub(crate) is_down: bool,
    pub(crate) entry: usize,
}

impl Diamond {
    /// Between diagonals that are `side` apart: a power of two, from 2 to 64.
    pub(super) fn new(side: i32) -> Self {
        let mut nodes = Vec::new();
        dissect([0..side, 0..side], &mut nodes);
        let inner_count = nodes.len();
        for turn in 0..4 {
            nodes.extend((0..side).step_by(2).map(|step| {
                Site([[step, 0], [side, step], [side - step, side], [0, side - step]][turn])
            }));
        }
        let (count, mut links) = (nodes.len(), Vec::new());
        let place = |site: Site| (site.0[0] * (side + 1) + site.0[1]) as usize;
        let mut node_at = vec![0; place(Site([side, side])) + 1];
        nodes.iter().enumerate().for_each(|(node, &site)| node_at[place(site)] = node);

        // Odd pixels touch only even ones, and come before them.
        let mut columns: Vec<Vec<usize>> = (0..count).map(|node| vec![node]).collect();
        for (node, site) in nodes.iter().enumerate().filter(|(_, site)| site.0[0] % 2 == 1) {
            for (down, right) in [(-1, 0), (0, -1), (0, 1), (1, 0)] {
                let other = node_at[place(Site::at(site.row() + down, site.column() + right))];
                let ends = if down + right < 0 { [other, node] } else { [node, other] };
                links.push(Link { ends, is_down: down != 0, entry: 0 });
                columns[node].push(other);
            }
        }
        // A column fills in that of its first row.
        for node in 0..count {
            columns[node].sort();
            columns[node].dedup();
            let below = columns[node][1..].to_vec();
            below.first().into_iter().for_each(|&first| columns[first].extend(&below));
        }
        let (mut starts, mut rows, mut entry_at) = (vec![0], Vec::new(), vec![0; count * count]);
        for (node, column) in columns.iter().enumerate() {
            for &row in column {
                entry_at[node * count + row] = rows.len() as u16;
                rows.push(row as u16);
            }
            starts.push(rows.len());
        }
        for link in &mut links {
            let [a, b] = link.ends;
            link.entry = entry_at[a.min(b) * count + a.max(b)].into();
        }
        let meetings_of = |column: &Vec<usize>| {
            let mut meetings = Vec::new();
            for (place, first) in column.iter().enumerate().skip(1) {
                meetings.extend(column[place..].iter().map(|row| entry_at[first * count + row]));
            }
            meetings
        };
        let meetings = columns[..inner_count].iter().map(meetings_of).collect();
        Self { nodes, inner_count, starts, rows, meetings, links }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn rim_count(&self) -> usize {
        self.nodes.len() - self.inner_count
    }

    #[inline(always)]
    pub(crate) fn diagonal(&self, node: usize) -> usize {
        self.starts[node]
    }

    /// A column's entries below the diagonal.
    #[inline(always)]
    pub(crate) fn below(&self, node: usize) -> Range<usize> {
        self.starts[node] + 1..self.starts[node + 1]
    }

    #[inline(always)]
    pub(crate) fn meetings(&self, node: usize) -> &[u16] {
        &self.meetings[node]
    }

    pub(crate) fn rim_entries(&self) -> Range<usize> {
        self.starts[self.inner_count]..self.rows.len()
    }

    /// The additions and multiplications that factor and invert it.
    pub(super) fn flops(&self) -> u64 {
        6 * self.meetings.iter().map(Vec::len).sum::<usize>() as u64
    }
}

/// Lists the pixels strictly between two pairs of even diagonals: those of each half, then the line between.
fn dissect(spans: [Range<i32>; 2], nodes: &mut Vec<Site>) {
    let axis = usize::from(spans[1].len() > spans[0].len());
    let Range { start, end } = spans[axis];
    if end - start == 2 {
        return nodes.push(Site(spans.map(|span| span.start + 1)));
    }
    let middle = (start + end) / 2;
    for half in [start..middle, middle..end] {
        let mut part = spans.clone();
        part[axis] = half;
        dissect(part, nodes);
    }
    let line = spans[1 - axis].clone().step_by(2).skip(1);
    nodes.extend(line.map(|at| Site(if axis == 0 { [middle, at] } else { [at, middle] })));
}
