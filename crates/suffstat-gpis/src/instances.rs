//! The 2-D and 3-D models, compiled once and here.
//!
//! A generic function is compiled by each crate that calls it, at that crate's level of optimisation,
//! unless it is `#[inline(never)]` and its own crate has already done so. Naming the entry points
//! spares every dependent crate, test and example that work.

use std::hint::black_box;

use suffstat_info::{Cavity, Curvature, Model};

use crate::{
    Cloud, LiveMap, LiveMapBuilder, Surface, SurfaceBuilder,
    surface::{MapRecord, SurfaceRecord},
};

#[used]
static INSTANCES: [fn(); 2] = [entry_points::<2>, entry_points::<3>];

macro_rules! name {
    ($($function:expr),* $(,)?) => { black_box([$($function as *const ()),*]) };
}

fn entry_points<const D: usize>() {
    name![
        Cloud::<D>::contacts,
        LiveMap::<D>::insert,
        LiveMap::<D>::insert_all,
        <LiveMap<D> as TryFrom<MapRecord>>::try_from,
        <MapRecord as From<LiveMap<D>>>::from,
        LiveMap::<D>::reestimate,
        LiveMap::<D>::remove,
        LiveMapBuilder::<D>::build,
        <SurfaceRecord as From<Surface<D>>>::from,
        <Surface<D> as TryFrom<SurfaceRecord>>::try_from,
        Surface::<D>::cast_into,
        Surface::<D>::clear_into,
        Surface::<D>::condition,
        Surface::<D>::distance_into,
        Surface::<D>::effective_entropies,
        Surface::<D>::hessian_product,
        Surface::<D>::keeping,
        Surface::<D>::located,
        Surface::<D>::log_evidence,
        Surface::<D>::mean,
        Surface::<D>::obstacles,
        Surface::<D>::query,
        Surface::<D>::query_all,
        Surface::<D>::search,
        Surface::<D>::seen,
        Surface::<D>::signed_distances_into,
        Surface::<D>::suggest_for,
        Surface::<D>::search_with_normal_noise,
        SurfaceBuilder::<D>::fit,
    ];
}
