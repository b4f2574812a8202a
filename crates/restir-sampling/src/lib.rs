//! Alias tables, guide tables and reservoir samplers.

mod alias;
mod weight;

pub use alias::{AliasEntry, AliasTable};
pub use weight::WeightError;
