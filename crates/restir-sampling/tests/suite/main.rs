//! Every sampler against exactly enumerated probabilities, with fixed seeds, and its edge cases.

#[path = "../support/chi_square.rs"]
mod chi_square;
mod exact;
mod harness;
mod proportional;
mod single;
mod successive;
mod tables;
mod trial;
mod uniform;
mod weights;
