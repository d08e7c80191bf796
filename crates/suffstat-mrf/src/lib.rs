//! Markov chains and lattices with exact marginals.
