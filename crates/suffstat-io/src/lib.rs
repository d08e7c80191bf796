//! Tables, images and point clouds as plain arrays, for suffstat.
