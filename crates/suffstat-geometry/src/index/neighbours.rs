//! Nearest-neighbour queries on a fixed set of points.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, QueryResultItem, SquaredEuclidean};

/// A point found by a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its place in the list that the tree was built from.
    pub index: usize,
    /// From the query.
    pub squared_distance: f64,
}

impl Neighbour {
    /// From the query.
    #[inline]
    pub fn distance(&self) -> f64 {
        self.squared_distance.sqrt()
    }
}

impl From<QueryResultItem<(), u32, f64>> for Neighbour {
    fn from(found: QueryResultItem<(), u32, f64>) -> Self {
        Self { index: found.item as usize, squared_distance: found.distance }
    }
}

/// A k-d tree. The points may repeat or lie on a plane or a grid.
pub struct Neighbours<const D: usize> {
    /// `None` when there are no points.
    tree: Option<ImmutableKdTree<f64, D>>,
}

impl<const D: usize> Neighbours<D> {
    /// The caller has checked that the points are finite and fewer than 2³².
    pub fn new(points: &[[f64; D]]) -> Self {
        let build = || ImmutableKdTree::new_from_slice(points).expect("indices fit in 32 bits");
        Self { tree: (!points.is_empty()).then(build) }
    }

    /// Of the points that some items lie at.
    pub fn of<T>(items: &[T], point: impl Fn(&T) -> [f64; D]) -> Self {
        Self::new(&items.iter().map(point).collect::<Vec<_>>())
    }

    /// The distance within which the `count` nearest points lie; 0 if there are none.
    pub fn radius(&self, of: [f64; D], count: usize) -> f64 {
        self.k_nearest(of, count).last().map_or(0.0, Neighbour::distance)
    }

    /// The nearest point, if there is any.
    pub fn nearest(&self, to: [f64; D]) -> Option<Neighbour> {
        Some(self.tree.as_ref()?.query(&to).nearest_one::<SquaredEuclidean<f64>>().execute().into())
    }

    /// The `count` nearest points, or all if there are fewer, nearest first.
    pub fn k_nearest(&self, to: [f64; D], count: usize) -> Vec<Neighbour> {
        let (Some(tree), Some(count)) = (&self.tree, NonZero::new(count)) else {
            return Vec::new();
        };
        let found = tree.query(&to).nearest_n::<SquaredEuclidean<f64>>(count).execute();
        found.into_iter().map(Neighbour::from).collect()
    }

    /// The points within `radius`, in an arbitrary but repeatable order.
    pub fn within(&self, of: [f64; D], radius: f64) -> Vec<Neighbour> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let query = tree.query(&of).within::<SquaredEuclidean<f64>>(radius * radius);
        query.unsorted().execute().into_iter().map(Neighbour::from).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector::squared_distance;

    #[test]
    fn queries_match_a_full_search_on_a_flat_grid_with_repeats() {
        let mut points: Vec<_> =
            (0..2500).map(|i| [(i % 50) as f64, (i / 50) as f64, 0.0]).collect();
        points.extend([[7.0, 7.0, 0.0]; 5000]);
        let tree = Neighbours::new(&points);
        for at in [[7.0, 7.0, 0.0], [7.4, 8.1, 0.5], [-3.0, 60.0, 1.0], [30.0, 30.0, 0.0]] {
            let mut all: Vec<_> = points.iter().map(|&point| squared_distance(point, at)).collect();
            all.sort_by(f64::total_cmp);
            assert_eq!(squared_distance(points[tree.nearest(at).unwrap().index], at), all[0]);
            let found = tree.k_nearest(at, 40).into_iter();
            assert!(found.map(|n| squared_distance(points[n.index], at)).eq(all[..40].to_vec()));
            assert_eq!(tree.within(at, 2.5).len(), all.partition_point(|&gap| gap <= 6.25));
        }
    }

    #[test]
    fn small_sets_give_what_they_have() {
        assert_eq!(Neighbours::<2>::new(&[]).nearest([0.0; 2]), None);
        assert_eq!(Neighbours::new(&[[1.0, 2.0]]).k_nearest([0.0; 2], 5).len(), 1);
    }
}
