mod convergence;
mod samplers;
