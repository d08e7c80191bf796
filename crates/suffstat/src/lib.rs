//! Which few measurements carry the information, what they reconstruct, and exactly how much was lost.
