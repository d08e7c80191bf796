//! The `suffstat` command.

fn main() {}
