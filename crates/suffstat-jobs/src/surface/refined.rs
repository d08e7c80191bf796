//! The poses that a fit refined, for its report and its files.

use suffstat::gpis::{Contact, Pose, PosedGroup, Refinement, geometry::vector::distance};

use super::{
    points::PointInput,
    poses::{matrices, push_poses},
};
use crate::{
    array::{Array, Columns},
    message::{Message, Setting, message},
    report::{Report, count, figure},
};

/// In stds of what is left of the poses' error: a surface that moved further would mislead whoever keeps the old poses.
const MOVED_FAR: f64 = 2.0;

/// The pose of each group. That of a group which was given none is its correction.
#[derive(Clone, Debug, Default)]
pub(super) struct RefinedPoses {
    poses: Vec<Pose<3>>,
    /// Where each group begins: the input, and the data row or pixel in that.
    frames: Vec<usize>,
    rows: Vec<usize>,
    /// The root mean square and the greatest of the distances that the contacts were moved.
    shifts: [f64; 2],
}

impl RefinedPoses {
    /// Each of the `contacts`, as it was given, stands for the point at one of the `indices`.
    pub(super) fn new<const D: usize>(
        refinement: &Refinement<D>,
        contacts: &[Contact<D>],
        indices: &[usize],
        points: &PointInput,
    ) -> Self {
        let firsts = || refinement.groups.iter().map(|group| indices[group.contacts[0]]);
        let frames = points.frames_of(firsts());
        let pose = |(group, &frame): (&PosedGroup<D>, &usize)| {
            group.correction.spatial().after(&points.frames[frame].pose.unwrap_or_default())
        };
        let shifts = refinement.groups.iter().flat_map(|group| {
            let points = group.contacts.iter().map(|&contact| contacts[contact].point);
            points.map(|point| distance(group.correction.apply(point), point))
        });
        let squares: f64 = shifts.clone().map(|shift| shift * shift).sum();
        Self {
            poses: refinement.groups.iter().zip(&frames).map(pose).collect(),
            rows: firsts().map(|index| points.rows[index]).collect(),
            frames,
            shifts: [(squares / contacts.len() as f64).sqrt(), shifts.fold(0.0, f64::max)],
        }
    }

    pub(super) fn describe<const D: usize>(&self, report: &mut Report, refinement: &Refinement<D>) {
        let (noise, [usual, most]) = (refinement.noise, self.shifts);
        report
            .key("pose_noise", [noise.shift, noise.turn].to_vec())
            .key("pose_std", refinement.remaining_std);
        report.key("pose_shift", usual);
        if refinement.has_moved() {
            let [usual, most, shift, turn, left] =
                [usual, most, noise.shift, noise.turn, refinement.remaining_std].map(figure);
            report.line(
                "Poses",
                format!(
                    "{} refined, which moved points by {usual}, and at most {most}",
                    count(
                        refinement
                            .groups
                            .iter()
                            .filter(|group| group.correction != Pose::default())
                            .count()
                    )
                ),
            );
            report.line(
                "",
                format!("pose noise {shift} and {turn} radians; {left} is left in the std"),
            );
        }
    }

    pub(super) fn notes<const D: usize>(
        &self,
        refinement: &Refinement<D>,
        stated: &[f64],
    ) -> Vec<Message> {
        let mut notes = Vec::new();
        if self.is_empty() && stated.iter().any(|&std| std > 0.0) {
            notes.push(message![
                "the points are in no groups, so ",
                Setting::PoseNoise,
                " has no effect; name the groups, or give a noise that allows for it"
            ]);
        }
        if let Some(std) = refinement.unexplained_std {
            notes.push(message![
format!("most groups lie about {} apart, but their poses were believed, as moving them would close less than half of that; to refine them anyway, give ", figure(std)),
Setting::PoseNoise
]);
        }
        if stated.is_empty()
            && refinement.has_moved()
            && self.shifts[0] > MOVED_FAR * refinement.remaining_std
        {
            notes.push(message![
                "the surface fits the refined poses, and no longer the given ones; to plan with those, give ",
                Setting::PoseNoise, " as 0"
            ]);
        }
        if let Some(&first) = refinement.misfits.first() {
            notes.push(message![format!(
"{} group(s) still disagree with those that they overlap, first that of input {}, data row {}; something moved, or a pose is too far off to refine",
count(refinement.misfits.len()), self.frames[first], self.rows[first])]);
        }
        notes
    }

    pub(super) fn is_empty(&self) -> bool {
        self.poses.is_empty()
    }

    pub(super) fn matrices(&self, dimension: usize) -> Array {
        matrices(&self.poses, dimension)
    }

    pub(super) fn table(&self) -> Columns {
        let mut columns = Columns::default();
        columns.push("frame", self.frames.iter().map(|&frame| frame as f64));
        columns.push("index", self.rows.iter().map(|&row| row as f64));
        push_poses(&mut columns, &self.poses);
        columns
    }
}
