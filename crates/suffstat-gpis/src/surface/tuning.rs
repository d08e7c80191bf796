//! The statistical thresholds of surfaces, each with its unit and its reason.
//!
//! Those of plain geometry, such as the angles at which normals count as alike, are in
//! [`suffstat_geometry::tuning`]. A *spacing* is the distance between neighbouring contacts.
//!
//! Loading fits patches and charts again, so a change to their thresholds moves the means of stored models.

// Bands and tests, in standard deviations.

/// The share of the truth that a band must hold,
pub(crate) const COVERAGE: f64 = 0.95;
/// and a normal law's half-width for that share. Within it, a sign or a contact is in no doubt.
pub(crate) const BAND: f64 = 1.96;
/// Chance alone seldom goes this far, among the two thousand contacts of a wall or a creased surface.
pub(crate) const OUTLIER: f64 = 3.5;
/// Nor this far, among the hundreds of thousands of hits in a map. One that lies further from the surface
/// is a point obstacle.
pub(crate) const UNEXPLAINED: f64 = 4.5;
/// Of the noise: a zero of the field is found closely enough for a control loop, or to explain a hit.
pub(crate) const NOISE_TOLERANCE: f64 = 0.1;
/// Of the noise: no voxel or cell of free space is smaller. It would see only a slice of the scatter.
pub(crate) const FINEST_CELL: f64 = 4.0;

// Processes and their parameters.

/// The most rows of one exact process: 1,024 contacts with normals in 3-D, which factor in a second.
pub(crate) const MAX_EXACT_ROWS: usize = 4096;
/// Evidence is summed over spatial blocks of at most this many rows, which are cheap to invert.
pub(crate) const BLOCK_ROWS: usize = 640;
/// Of more rows than an exact process takes, only so many blocks are used,
pub(crate) const SAMPLED_BLOCKS: usize = 48;
/// of so many rows. Many small ones cost less than a few large ones, and depend less on one odd region.
pub(crate) const SAMPLED_BLOCK_ROWS: usize = 160;
/// As a share of the domain's diagonal: a part that stands lower on its floor may slip between a mesh's cells.
pub(crate) const LOW_PART: f64 = 0.02;
/// As a share of the contacts' diagonal: a shorter length scale from rays is checked on a sample of them,
pub(crate) const SUSPECT_LENGTH: f64 = 0.01;
/// of one in so many.
pub(crate) const SPARSER: usize = 8;
/// The nearest sites that a local process is given: two rings. They screen off those beyond.
pub(crate) const PREDICTORS: usize = 18;
/// As a share of the contacts' diagonal: the field far from them all. It is at most the length scale,
/// so that the size of a building does not decide the smoothness of its walls.
pub(crate) const PRIOR_MEAN_SHARE: f64 = 0.25;
/// The least noise that is estimated for a unit normal, so that exact data still fit.
pub(crate) const LEAST_NORMAL_NOISE: f64 = 0.005;
/// As a share of the contacts' diagonal: the surface is followed this far beyond them.
pub(crate) const DOMAIN_MARGIN: f64 = 0.3;
/// An estimated normal is turned by this many times its gap to the fitted gradient, which halves the rounds.
pub(crate) const OVER_RELAXATION: f64 = 1.6;
/// Guessed normals settle which side is outside if this share of them, net, agree with a start.
pub(crate) const CLEAR_MAJORITY: f64 = 0.5;

// Calibration.

/// The share of the variance that follows the local misfit. The rest keeps smooth parts in view, as a
/// feature can hide between contacts that agree.
pub(crate) const LOCAL_SHARE: f64 = 0.5;
/// A place is near the contacts if its std is no greater than that of this share of them, each held out alone.
pub(crate) const NEAR_SHARE: f64 = 0.9;
/// Where contacts cannot be left out one by one, one in so many is, which leaves the spacing about as it was.
pub(crate) const FOLDS: usize = 8;
/// The closest pairs of contacts show the noise itself. There are this many for each contact.
pub(crate) const CLOSE_PAIRS: f64 = 0.125;
/// With fewer groups, too much would be missing when one is held out.
pub(crate) const FEWEST_GROUPS: usize = 4;
/// Contacts in no groups are held out in about so many regions,
pub(crate) const REGIONS: usize = 32;
/// of at most so many.
pub(crate) const LARGEST_REGION: usize = 64;
/// Walls and creases are sought among no more than so many contacts for each stroke or press,
pub(crate) const SCATTERED_PER_GROUP: usize = 8;
/// which lie at least this share of the gap between groups apart.
pub(crate) const SCATTERED_GAP: f64 = 0.6;
/// That gap is the distance within which this share of the contacts has one of another group.
pub(crate) const GROUP_GAP_SHARE: f64 = 0.75;
/// As a share of the contacts' diagonal: groups that lie further apart say nothing of the surface between them.
pub(crate) const WIDEST_GROUP_GAP: f64 = 0.125;

// Which hits stand.

/// In noise deviations: a ray that ends this near a hit confirms it. Two readings of one place seldom differ more.
pub(crate) const CONFIRMATION: f64 = 4.0;
/// In noise deviations: a ray that came within one of a hit has passed it, if it ends this far off its plane.
pub(crate) const PASS_DEPTH: f64 = 6.0;
/// The passes that it takes to be rid of a hit that was seen once. One or two may have gone beside an edge.
pub(crate) const PASSES: f64 = 3.0;
/// After so many confirmations the older votes count half, so that what stood for long can still go soon.
pub(crate) const REMEMBERED_SCANS: u16 = 32;
/// In spacings: the radius of a hit's patch. As many touches again as there are hits meet it about six times.
pub(crate) const PATCH_GAPS: f64 = 1.25;
/// A patch that was crossed before more than this share of the contacts on it lies at an edge.
pub(crate) const OFTEN_CROSSED: f64 = 0.1;
/// The std of the slope by which a smooth stretch leaves the mean plane of two neighbouring contacts.
pub(crate) const PATCH_SLOPE: f64 = 0.05;

// Free space.

/// As a share of its distance from the nearest contact: the radius that one free point speaks for.
pub(crate) const FREE_BALL: f64 = 0.5;
/// The least and the most rounds of adding anchors and fitting again.
pub(crate) const ANCHOR_ROUNDS: [usize; 2] = [2, 10];
/// Real logs contradict themselves, so a large fit stops when this share of the wrong places outlasts a round.
pub(crate) const STALLED: f64 = 0.6;
/// Contacts of this closure enclose a solid,
pub(crate) const ENCLOSING: f64 = 0.6;
/// which then ends within this share of their diagonal,
pub(crate) const SHELL: f64 = 0.2;
/// as is checked at so many places along each side of that box.
pub(crate) const SHELL_STEPS: usize = 16;
/// In diagonals of the domain: a fit follows rays this far beyond it, to take in the sensor.
pub(crate) const HORIZON: f64 = 3.0;
/// A fit makes its cells larger until rays pass no more than about this many, for memory,
pub(crate) const MAX_FREE_CELLS: f64 = 2e6;
/// and take no more than about this many steps, which is about a second.
pub(crate) const MAX_RAY_STEPS: f64 = 5e7;
/// In cells: a live map cannot wait for all rays, and doubles its cells while the typical one is longer.
pub(crate) const TYPICAL_RAY: f64 = 128.0;
/// In cells: it follows no ray further, so that a wild one costs little.
pub(crate) const LONGEST_RAY: f64 = 4096.0;

// Patches. Lengths are in sides of a patch's cell.

/// A patch observes the sites this far beyond its cell,
pub(crate) const PATCH_MARGIN: f64 = 0.35;
/// and its weight falls from 1 to 0 within this of each face, well inside what it observes.
pub(crate) const PATCH_BLEND: f64 = 0.15;
/// A patch has no say this far from all its sites. The next larger one knows as much there.
pub(crate) const PATCH_REACH: f64 = 0.75;
/// The density of sites at which a patch is trusted fully: that of one site at 0.57 of the reach.
pub(crate) const FULL_TRUST: f64 = 0.45;
/// The least and the greatest capacity of a patch, in sites. More average more noise away, at a cubic cost.
pub(crate) const CAPACITIES: [usize; 2] = [80, 256];
/// The sites of the coarse process that gives the far field: enough for a shape's outline.
pub(crate) const GLOBAL_SITES: usize = 128;
/// 53°: normals further apart are never merged. A voxel spans more of a bend than two neighbours do.
pub(crate) const MERGED_COSINE: f64 = 0.6;
/// The share of the normals' scatter among merged sites that counts as noise on their mean,
pub(crate) const MERGED_SCATTER: f64 = 0.05;
/// and the share of the field's roughness among them that does.
pub(crate) const MERGED_ROUGHNESS: f64 = 0.1;

// Choosing among many sites.

/// A window that prices additions holds at most so many kept sites, and an addition makes stale what
/// is nearer to it than so many.
pub(crate) const KEPT_AROUND: usize = 2;
/// However few are kept, additions are priced in at least this many windows, so that they spread.
pub(crate) const MIN_PRICED_WINDOWS: usize = 64;

// Thin walls. Lengths are in spacings.

/// A stretch of a face holds more than this share of the contacts, and no more of those around a join may lie off it.
pub(crate) const MINOR_SHARE: f64 = 0.04;
/// Behind a solid's skin the winding number is near 1. In a vessel, the mouth and the inner face bring it below this.
pub(crate) const SEALED: f64 = 0.9;
/// Neighbours on one stretch lie off each other's tangent planes by less than this share of their distance.
pub(crate) const LEVEL_STEP: f64 = 0.15;
/// The weight of a vote on two contacts' faces if they lie round a bend, where it is less sure.
pub(crate) const BEND_VOTE: f64 = 0.2;
/// A held-out contact on a face has at most this squared error over its variance. On a rounded rim it has more.
pub(crate) const MOST_MISFIT: f64 = 5.0;
/// The contacts of an attachment, such as a handle, lie within this of one another,
pub(crate) const ATTACHMENT_LINK: f64 = 2.0;
/// and it is believed up to this far from them.
pub(crate) const ATTACHMENT_REACH: f64 = 1.2;
/// The std of the thickness from place to place, as a share of it.
pub(crate) const THICKNESS_SPREAD: f64 = 0.07;
/// A rim is the hull of so many contacts: about four spacings around, so that it runs straight.
pub(crate) const RIM_CONTACTS: usize = 48;
/// The directions in which that hull is sought, as tangents of their angle to the way out from its centre.
pub(crate) const RIM_TURNS: [f64; 9] = [0.0, -0.15, 0.15, -0.32, 0.32, -0.55, 0.55, -0.9, 0.9];
/// The true rim lies about this far beyond the hull,
pub(crate) const RIM_MARGIN: f64 = 0.1;
/// with this std.
pub(crate) const RIM_STD: f64 = 0.3;
/// A wall goes on towards a level rim as far as this beyond the hull.
pub(crate) const LID_REACH: f64 = 1.5;
/// Gaps in a wall are sought in no more cells than this along its diagonal.
pub(crate) const BRIDGE_CELLS: f64 = 64.0;
/// Outside the gaps that are bridged, no wall lies this far from every contact.
pub(crate) const WALL_REACH: f64 = 3.0;

// Creases. A *join* says how the sheets meet within some radius of one contact.

/// The most rows of a face among many contacts. A larger one is halved, and further contacts are merged.
pub(crate) const FACE_ROWS: usize = 2 * BLOCK_ROWS;
/// The contacts of a join in 2-D and in 3-D, which reach about three spacings from its middle.
pub(crate) const JOIN_CONTACTS: [usize; 2] = [10, 30];
/// The shares of them that it is asked to explain, until it does.
pub(crate) const JOIN_SHARES: [f64; 3] = [1.0, 0.67, 0.4];
/// A join has a say where its centre is at most this share of its radius further off than the nearest.
pub(crate) const JOIN_OVERLAP: f64 = 0.18;
/// Between these shares of its radius it gives way to the smooth field. Contacts are seldom so far from
/// a point of the surface that they cover.
pub(crate) const JOIN_FADE: [f64; 2] = [0.55, 1.0];
/// The std gives way sooner, as a face that was never touched may begin there.
pub(crate) const JOIN_STD_FADE: [f64; 2] = [0.35, 0.8];
/// However exact the contacts, a sheet is known beyond them only to this share of a join's radius.
pub(crate) const JOIN_DEVIATION: f64 = 0.004;
/// As a share of the contacts' diagonal: a sheet's length scale. It bends over its whole width, or not at all.
pub(crate) const SHEET_LENGTH: f64 = 0.6;
/// The stds of a sheet's slope about its plane's that the evidence chooses from: from flat to a cylinder.
pub(crate) const SHEET_SLOPES: [f64; 6] = [0.012, 0.03, 0.07, 0.15, 0.35, 0.8];
/// That std is at least so many standard errors of the plane's own slope.
pub(crate) const PLANE_ERRORS: f64 = 1.5;
/// So many of a sheet's contacts are enough to choose it.
pub(crate) const SHEET_SAMPLE: usize = 48;
/// The log prior odds against a contact's being on no sheet,
pub(crate) const STRAY_NATS: f64 = 3.0;
/// and against a crease between two regions.
pub(crate) const CREASE_NATS: f64 = 2.0;
/// Contacts are sorted into sheets by their density, which flatters it. So they must also lie nearer to
/// the sheets than to the smooth field, by so many standard errors.
pub(crate) const ERROR_SIGNIFICANCE: f64 = 1.0;
/// In inverse diagonals of the contacts: the prior stds of curvature that a quadric chooses from.
pub(crate) const CURVATURES: [f64; 3] = [0.3, 1.5, 6.0];
/// The prior precision of its constant and linear coefficients, which are of the order of 1.
pub(crate) const PLANE_PRECISION: f64 = 0.1;
/// As a share of the diagonal: no real face is a quadric more closely than this.
pub(crate) const QUADRIC_NOISE: f64 = 2e-4;

// Live maps. A *chart* is the small process around one cluster of contacts.

/// The charts that are blended at a point: those at the corners of a square around it.
pub(crate) const BLENDED: usize = 4;
/// A new cluster refits only the charts that have it among so many nearest. The others take it in when
/// they next gain one of those.
pub(crate) const INNER: usize = 8;
/// Until a map has this many clusters, each is too valuable to be left out of any chart.
pub(crate) const SPARSE: usize = 512;
/// A chart's std heeds so many rows, of its nearest clusters. Leaving out the rest can only widen it.
pub(crate) const STD_ROWS: usize = 20;
/// 84°: a ray that is further from a chart's normal does not tell its sign.
pub(crate) const SIDE_COSINE: f64 = 0.1;
/// A chart's estimated normals start from planes, so that turning them this often is enough.
pub(crate) const CHART_ROUNDS: usize = 2;
/// In spacings: a cluster's reach. Random contacts leave under 1% of a surface unreached.
pub(crate) const CLUSTER_REACH: f64 = 1.5;
/// A cluster counts as no more contacts than this. So it follows a slow drift, and a sensor's bias,
/// which repetition does not average away, stays within the std.
pub(crate) const MAX_WEIGHT: f64 = 25.0;
/// In noise deviations: a cluster's charts are fitted again when its mean has moved this far off the surface,
/// or its contacts have doubled.
pub(crate) const REFIT_SHIFT: f64 = 0.4;
/// For each cluster of its capacity, a map keeps so many blocks of 64 free cells: less memory than the
/// cluster's chart takes.
pub(crate) const BLOCKS_PER_CLUSTER: usize = 32;
/// The most inducing points, whose process gives the far field. It is fitted within one insertion's time.
pub(crate) const INDUCING_POINTS: usize = 48;
/// The rays that are kept whole. So many of one batch carve voids,
pub(crate) const RECENT_RAYS: usize = 512;
/// or one in so many, if that is more.
pub(crate) const CARVING_STRIDE: usize = 7;
/// The neighbourhoods from which the parameters are estimated as the map grows, in tens of milliseconds.
pub(crate) const ESTIMATE_CHARTS: usize = 10;
/// In noise deviations: an object is taken to be at least this large until contacts show its size.
pub(crate) const SMALLEST_OBJECT: f64 = 50.0;
/// In length scales or sides of a patch: points further apart leave too few digits for what lies near each.
pub(crate) const MAX_SPAN: f64 = 1e9;

// Suggestions.

/// As a share of the distance over which the error is correlated: places this close are one place,
pub(crate) const SAME_PLACE: f64 = 0.5;
/// and a ray that passed this close has shown that nothing is there.
pub(crate) const TRIED: f64 = 0.25;
/// As a share of the domain's diagonal: the shortest approach.
pub(crate) const SHORTEST_APPROACH: f64 = 0.01;
/// As a share of a probe's radius: the step at which its way is checked, and so the overlap that is let pass.
pub(crate) const BALL_STEP: f64 = 0.15;
/// A probe that backs away must gain clearance at this share of the rate at which it would over a plane.
pub(crate) const LEAVING: f64 = 0.7;
/// A live map is first searched around so many of its loneliest contacts,
pub(crate) const BREADTH: usize = 64;
/// at this share of the spacing from each, which is the middle of a square of them.
pub(crate) const PROPOSAL_RING: f64 = 0.7;
/// 60°: a contact tells nothing of a place whose normal is further from its own.
pub(crate) const INFORMING_COSINE: f64 = 0.5;
