//! The thresholds of geometry, each with its unit and its reason. One idea has one value.

// Samples, in points.

/// A yes or no, or the sign of a median, is settled at so many places.
pub const POLL: usize = 16;
/// A median or a share is taken at so many places, which gives it to a few percent.
pub const PROBES: usize = 500;
/// A sample that still shows what one point in a thousand does.
pub const SAMPLE: usize = 4096;
/// A sample that shows a scan's shape, and whose neighbourhoods take milliseconds to find.
pub const LARGE_SAMPLE: usize = 20_000;
/// No more points than this get neighbourhoods of their own. They outnumber the finest default cells.
pub const MAX_SAMPLE: usize = 200_000;
/// Fewer points are a set of touches, any of which may be the only one on its part. More are a scan.
pub const DENSE: usize = 2048;
/// Fewer points than this show no pattern in their sampling, and are not thinned or judged by planes.
pub(crate) const FEWEST: usize = 100;
/// Fewer touches than this can seem to fill a volume, as those on both faces of a vessel do.
pub(crate) const SAMPLE_OF_VOLUME: usize = 400;
/// Fewer points than this cannot show that they enclose anything.
pub(crate) const MIN_CLOSED: usize = 30;

// Neighbourhoods, in points.

/// The nearest points that surround one on a surface.
pub const RING: usize = 6;
/// A point of a square grid and the eight around it: the fewest that span a surface's directions reliably.
pub const FOOTPRINT: usize = 9;
/// The neighbours that a point is compared with. A majority of them outvotes noise.
pub const NEIGHBOURS: usize = 10;
/// The links along which a normal's sign is passed on: two rings, so that they reach across a thin gap.
pub(crate) const LINKS: usize = 12;
/// A footprint grows no further than this in search of a second scan line.
pub(crate) const MAX_FOOTPRINT: usize = 300;
/// The sizes that a plane's neighbourhood is chosen from, for each dimension of the surface.
pub(crate) const PLANE_SIZES: [usize; 6] = [3, 4, 6, 8, 12, 16];

// Angles, as cosines.

/// 89°: a plane is seen edge-on. Noise along the beam spreads one scan line into just such a plane.
pub(crate) const EDGE_ON: f64 = 0.02;
/// 73°: a ray at a greater angle to the normal grazes. It may be passing an edge, noise may turn the
/// normal away from it, and a probe would glance off.
pub const GRAZING: f64 = 0.3;
/// 45°: normals within it are of one face, as noise seldom tilts one farther.
pub const SAME_FACE: f64 = 0.7;
/// 32°: directions within it count as one, and normals that turn more along a cell cross a crease.
pub const PARALLEL: f64 = 0.85;
/// 20°: neighbours' normals on a smooth stretch agree this well, and so does their mean with its plane.
pub const ALIGNED: f64 = 0.94;

// Noise.

/// In noise deviations: a point this near another, or a surface, cannot be told from it.
pub const NOISE_BAND: f64 = 3.0;
pub use suffstat_numeric::STD_PER_MEDIAN;
/// As a share of the size measured: no noise is estimated to be less, so that exact data still fit.
pub const LEAST_NOISE: f64 = 2e-5;
/// The degrees of freedom of Student's law for real errors. It loses only a tenth of the information in normal ones.
pub(crate) const TAILS: f64 = 4.0;
/// As a ratio of depths: pixels are pooled in bands this wide, over which the noise grows by a third.
pub(crate) const DEPTH_BAND: f64 = 1.15;
/// In pixels: a depth camera's errors this far apart are separate.
pub(crate) const DEPTH_LAG: usize = 3;

// Scans.

/// As a share of their length: rays whose origins are this close are of one scan, as the sensor may move during it.
pub(crate) const ONE_ORIGIN: f64 = 1e-3;
/// In usual steps from one reading to the next: after a longer one, the sensor was lifted.
pub(crate) const LIFTED: f64 = 3.5;
/// As a share of their step: the unevenness of a scanner's beams lies between these, for the rounding of its digits.
pub(crate) const EVEN_SWEEP: [f64; 2] = [0.001, 0.05];
/// Fewer rays from one place are no fan.
pub(crate) const FEWEST_BEAMS: usize = 16;
/// In radians, 3.4°: beams further apart say nothing of the space between them.
pub(crate) const WIDEST_BEAM_GAP: f64 = 0.06;
/// The most rays that are put side by side between two beams.
pub(crate) const MOST_BETWEEN: usize = 8;
/// In pixels: an outline blurs a depth image no further than this to each side.
pub(crate) const OUTLINE_WIDTH: isize = 2;

// Tiles of a depth image.

/// In radians, 2°: the widest tile. It is within [`WIDEST_BEAM_GAP`], so the surface between tiles counts as seen.
pub(crate) const TILE_ANGLE: f64 = 0.035;
/// In noise deviations: the root mean square and the greatest of a tile's errors. Noise alone seldom gives more.
pub(crate) const TILE_ERRORS: [f64; 2] = [1.5, 4.5];
/// The share of a tile's pixels that have a depth. Fewer could be a rod or a rim, and lie far from their middle.
pub(crate) const TILE_FILL: f64 = 0.75;
/// In radians: the rays that show free space lie this far apart, which is one or two of its cells.
pub(crate) const BEAM_ANGLE: f64 = 0.016;

// The shape of a neighbourhood, as ratios of the variances along its principal axes.

/// Across over along: below it, the points are one scan line and span no plane.
pub const SLENDER: f64 = 0.1;
/// Off the plane over across it: below it, the plane is beyond doubt.
pub(crate) const SMOOTH: f64 = 0.07;
/// The same ratio: above it, the points fill a volume.
pub(crate) const SHAPELESS: f64 = 0.15;
/// The same ratio: above it, a ray is a better guess at the normal than the plane's own.
pub const ROUGH: f64 = 0.3;
/// The same ratio: hardly any surface is rougher than the first of these in all but a tenth of its neighbourhoods, and
/// points that fill a volume are rougher than the second.
pub(crate) const VOLUME: [f64; 2] = [0.18, 0.3];
/// Numbers of nearest points, each with the ratio across over along below which they are a scan line.
/// A few show lines that are close together, and many show noisy ones.
pub(crate) const STRAND_WINDOWS: [(usize, f64); 3] = [(5, 0.05), (12, 0.1), (32, 0.1)];

// Shares of the points.

/// So many may be strays in any real scan: through a window, or on a passer-by.
pub const STRAY_SHARE: f64 = 0.005;
/// A piece or a face with fewer is no part of the shape.
pub const LEAST_PART: f64 = 0.015;
/// With so many on scan lines, a cloud is thinned along them. Under a tenth of random points seem to be.
pub(crate) const STRAND_SHARE: f64 = 0.2;
/// With more than so many in line with another sheet, one sensor did not see the cloud. A furnished room
/// has under a tenth, at the edges of things, and a closed object up to half.
pub(crate) const HIDDEN_SHARE: f64 = 0.15;
/// Of two readings of a file, one with this many times the fault of the other is wrong.
pub(crate) const DECISIVE: f64 = 3.0;
/// A closed surface with less than this share among its points is a one-sided scan all the same.
pub(crate) const LEAST_COVERED: f64 = 0.2;

// Coverage.

/// As a share of its footprint's radius: a point's reach, which covers 98% of a randomly sampled surface.
pub(crate) const REACH: f64 = 0.7;
/// In reaches: the widest gap among points that is still a gap in one surface, and is bridged.
pub const WIDEST_GAP: f64 = 2.5;
/// A winding number: above it, a place is within a solid. On the surface it is a half.
pub(crate) const WITHIN: f64 = 0.7;
/// In radii of a group of dipoles: from this far it counts as one, to a few percent.
pub(crate) const FAR_FIELD: f64 = 2.5;
/// A signed distance lies between −d and d at a distance d from the surface. This is the std of such
/// a uniform law, over d.
pub const DRIFT: f64 = 0.577;

// Strays and signs.

/// A stray is this many times farther from other points than its neighbours are from theirs.
pub(crate) const LONE: f64 = 4.0;
/// In radii of the cloud: a touch may be this far from all others, on the object's unseen side.
pub(crate) const HIDDEN_SIDE: f64 = 2.5;
/// In radii of the cloud: no surface is sampled as sparsely as this.
pub(crate) const REMOTE: f64 = 15.0;
/// In median distances from the cloud's centre: a shared coordinate this far out is a fill value.
pub(crate) const FILL: f64 = 100.0;
/// As a share of the spacing: a step this small is the rounding of a file's digits.
pub(crate) const ROUNDED_STEP: f64 = 1e-4;
/// In links, of which about fifteen points have so many: a seam this long sets a region off.
pub(crate) const LONG_SEAM: usize = 50;

// Dense 2-D traces. Lengths are in cells of the grid that bins one.

/// Fewer points than this are separate touches.
pub(crate) const TRACE_POINTS: usize = 1000;
/// The occupied cells aimed at: about as many as a trace has independent errors.
pub(crate) const TRACE_CELLS: usize = 400;
/// Cells this close are linked, and a longer step leaves the outline.
pub(crate) const TRACE_LINK: f64 = 4.5;
/// A trace may be lifted and set down this often. A laser jumps at every occlusion of every scan.
pub(crate) const TRACE_JUMPS: usize = 10;
/// A longer branch is part of the outline, and no slip.
pub(crate) const LONGEST_SLIP: f64 = 20.0;
/// The radius of a line fit: about 4% of the diagonal for a round outline.
pub(crate) const LINE_WINDOW: f64 = 5.5;
/// Cells this near the outline's backbone take part in line fits.
pub(crate) const BACKBONE_WIDTH: f64 = 1.5;
/// The least deviation from a line that is assumed, so that a clean trace keeps its bends.
pub(crate) const LINE_DEVIATION: f64 = 0.1;

// Meshes, in cells.

/// The default cells across the distance from a point to its nearest neighbour.
pub(crate) const CELLS_PER_GAP: f64 = 1.6;
/// As a share of an even spacing: the least that such a gap counts for. Random samples have 0.47.
pub(crate) const LEAST_GAP: f64 = 0.4;
/// A part needs so many cells across it. A thinner one gets finer cells, and a smaller piece is a speck.
pub(crate) const CELLS_ACROSS: f64 = 3.0;
/// A speck is left out only if another piece is this many times as long.
pub(crate) const SPECK_RATIO: f64 = 8.0;
/// The default cells may be this much finer because the bulk of a scan is smaller than its extent.
pub(crate) const MAX_ZOOM: f64 = 4.0;
/// Finer cells for thin parts add no more than about this many, which at most doubles a mesh.
pub(crate) const MAX_ADDED_CELLS: f64 = 1.5e5;
/// So many along the domain's diagonal show whether a surface closes.
pub(crate) const CLOSING_CELLS: f64 = 120.0;

// Locating. A *radius* is the points' median distance from their middle.

/// A rotation that was written with two decimals is this near a true one.
pub(crate) const WRITTEN_ROTATION: f64 = 0.01;
/// The prior chance that a point is not on the map. With a lesser share than this on it, there is no fit.
pub(crate) const OFF_MAP: f64 = 0.2;
/// The prior chance that a normal is not that of the nearest face, as on an edge.
pub(crate) const WRONG_NORMAL: f64 = 0.1;
/// In radians: no normal is trusted more closely, since a map's facets and ripples turn as much.
pub(crate) const LEAST_TILT: f64 = 0.01;
/// In radii: a map's curvature is taken over this length, which spans its facets and ripples.
pub(crate) const CURVATURE_STEP: f64 = 0.1;
/// Points share their errors within so many regions: enough to estimate six numbers from.
pub(crate) const REGIONS: usize = 32;
/// So many points are enough for all but the last steps.
pub(crate) const TRIAL_POINTS: usize = 256;
/// In each step, an estimated variance falls to no less than this share.
pub(crate) const ANNEALING: f64 = 0.5;
/// In radii: the longest step over which matches mean anything. A direction with a greater std is free.
pub(crate) const LONGEST_STEP: f64 = 0.3;
/// As a share of its variance: a step that changes an estimate by less is the last.
pub(crate) const SETTLED: f64 = 0.1;
/// A pose fits clearly worse if it is a hundred times less likely, in nats,
pub(crate) const CLEAR_NATS: f64 = 4.6;
/// beyond so many stds of what the map's errors could do.
pub(crate) const CLEAR_STDS: f64 = 4.0;
/// A mean squared cosine between a motion and the normals. Roughness of the map alone could give less.
pub(crate) const WEAK: f64 = 0.15;
/// In stds by the Hessian: a motion that must fit clearly worse, if that is right. It is the first one tried,
pub(crate) const FIRST_STRIDE: f64 = 16.0;
/// and each later one is so many times longer.
pub(crate) const STRIDE_GROWTH: f64 = 2.5;
/// In radii: over a shorter stride, the poses that fit best lie on a straight line.
pub(crate) const STRAIGHT: f64 = 0.05;
/// A fit from a guess needs no further start if it has this share of the points on the map,
pub(crate) const NEARLY_ALL_ON_MAP: f64 = 0.9;
/// and no search if it has this share,
pub(crate) const MOSTLY_ON_MAP: f64 = 0.6;
/// as near as their own noise allows, with this error of the map, in radii.
pub(crate) const SNUG: f64 = 0.01;
/// In radii: points that scatter twice as much lie near any surface, at any pose.
pub(crate) const WIDEST_SCATTER: f64 = 0.06;
/// A share of a turn at which no symmetry of a polygon falls.
pub(crate) const GOLDEN_SECTION: f64 = 0.382;
/// In radii: the voxels of a search are as fine as this,
pub(crate) const FINEST_SEARCH: f64 = 0.1;
/// or up to this coarse,
pub(crate) const COARSEST_SEARCH: f64 = 0.4;
/// so that it tries no more poses than these, which take a few tenths of a second.
pub(crate) const SEARCH_POSES: usize = 3_000_000;
/// Were half of the points off the map, one of so many pivots would still be on it.
pub(crate) const PIVOTS: usize = 8;
/// So many points score each pose.
pub(crate) const SCORED_POINTS: usize = 48;
/// So many of the best poses are refined against the voxels,
pub(crate) const STARTS: usize = 2000;
/// and so many against the map itself: twice the rotations of a cube.
pub(crate) const FINALISTS: usize = 48;

// Refining the poses of groups.

/// So many points of all the groups are compared, which fixes each of a hundred poses to a tenth of the noise.
pub(crate) const ALIGNED_POINTS: usize = 60_000;
/// In reaches of a facet: groups with points in one cell of this side may overlap there.
pub(crate) const OVERLAP_CELL: f64 = 2.0;
/// In distances from its pivot: a point further than this from a parallel surface is not on that.
pub(crate) const WIDEST_MISPLACEMENT: f64 = 0.2;
/// A group with this much greater a share of open gaps than most has not found its place.
pub(crate) const STILL_OPEN: f64 = 0.25;
/// Each point is compared with so many other groups.
pub(crate) const PARTNERS: usize = 2;
/// Poses are to blame for gaps if moving them leaves no more than this share of those.
pub(crate) const LEFT_OPEN: f64 = 0.5;
/// In nats for each held-out comparison: poses that gain less are as good as given. It is a twentieth of the scatter.
pub(crate) const LEAST_GAIN: f64 = 0.05;

// Iterations and tolerances.

/// Rounds of fitting a model and sorting the points again. Hardly any point moves in a further one.
pub const ROUNDS: usize = 3;
/// No iteration that converges takes more steps than this.
pub const MAX_STEPS: usize = 40;
/// A size that is searched for grows by this factor, so it is found to within 6%.
pub const GROWTH: f64 = 1.06;
/// A weight, or a ratio of variances, below this is rounding error.
pub const NEGLIGIBLE: f64 = 1e-10;
/// As a share of the extent: points this close are one point. Single precision tells no better.
pub const COINCIDENT: f64 = 1e-7;
/// As a share of the distance between points of a sample: rounding that moves them less loses no shape.
pub(crate) const SINGLE_ROUNDING: f64 = 1e-5;
/// As a share of a cell: a length that counts as none, but that rounding cannot cancel.
pub(crate) const SLIVER: f64 = 1e-3;
/// As a share of a surfel's reach: the shortest step along a ray, and so the thinnest chord that is met.
pub(crate) const SHORTEST_STEP: f64 = 0.02;
