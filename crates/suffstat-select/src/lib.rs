//! Solvers that choose the few observations which carry a model's information.
