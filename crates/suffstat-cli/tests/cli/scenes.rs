//! Small simulated signals, images and contacts.

use std::f64::consts::PI;

use suffstat_io::{BitDepth, Image};

pub(crate) fn tabulate(count: usize, value: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..count).map(|index| value(index as f64)).collect()
}

/// Between −0.5 and 0.5, with no pattern that a smooth model can use.
pub(crate) fn jitter(index: f64) -> f64 {
    (43_758.545 * (12.9898 * index + 1.0).sin()).rem_euclid(1.0) - 0.5
}

/// A noisy wave that steps up by 5 halfway.
pub(crate) fn wave(count: usize) -> Vec<f64> {
    tabulate(count, |i| {
        (i / 9.0).sin() + 5.0 * f64::from(2.0 * i >= count as f64) + 0.1 * jitter(i)
    })
}

/// A bright disc on a slope, 24 wide and 20 high, within 1 to 200 times `gain`.
pub(crate) fn disc(channel_count: usize, depth: BitDepth, gain: f64) -> Image {
    let values = tabulate(480 * channel_count, |i| {
        let (channel, row, column) = ((i / 480.0).floor(), (i / 24.0).floor() % 20.0, i % 24.0);
        let inside = f64::from((row - 9.0).hypot(column - 11.0) < 6.0);
        (gain * (20.0 + column + (140.0 - 40.0 * channel) * inside + 4.0 * jitter(i))).round()
    });
    Image::new(24, 20, channel_count, depth, values)
}

/// A point and its outward normal.
pub(crate) type Contact = [[f64; 3]; 2];

/// Evenly over the unit sphere, from the top down.
pub(crate) fn ball(count: usize) -> Vec<Contact> {
    let contact = |i: usize| {
        let z = 1.0 - (2 * i + 1) as f64 / count as f64;
        let (angle, radius) = (i as f64 * PI * (3.0 - 5f64.sqrt()), (1.0 - z * z).sqrt());
        [[radius * angle.cos(), radius * angle.sin(), z]; 2]
    };
    (0..count).map(contact).collect()
}

/// A grid over one face of the cube from −1 to 1.
pub(crate) fn face(axis: usize, side: f64, across: usize) -> Vec<Contact> {
    let place = |step: usize| (2 * step + 1) as f64 / across as f64 - 1.0;
    let contact = |i: usize| {
        [[side, place(i / across), place(i % across)], [side, 0.0, 0.0]].map(|mut vector| {
            vector.rotate_right(axis);
            vector
        })
    };
    (0..across * across).map(contact).collect()
}

pub(crate) fn contact_table(contacts: &[Contact]) -> String {
    let row = |[[x, y, z], [a, b, c]]: &Contact| format!("{x},{y},{z},{a},{b},{c}\n");
    format!("x,y,z,nx,ny,nz\n{}", contacts.iter().map(row).collect::<String>())
}

/// Evenly around the unit circle.
pub(crate) fn circle(count: usize) -> impl Iterator<Item = [f64; 2]> {
    (0..count).map(move |i| 2.0 * PI * i as f64 / count as f64).map(|turn| [turn.cos(), turn.sin()])
}

/// A table with one line for each of `count` points of the unit circle.
pub(crate) fn circle_table(
    header: &str,
    count: usize,
    line: impl Fn(f64, f64) -> String,
) -> String {
    circle(count).fold(format!("{header}\n"), |table, [x, y]| table + &line(x, y) + "\n")
}
