//! Entropy, mutual information, the sufficiency loss, and the traits that join models to solvers.
