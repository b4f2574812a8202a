//! Samplers that see each item of a stream once and keep only the sample.

mod keyed;
mod proportional;
mod ranked;
mod single;
mod successive;
mod uniform;

pub use keyed::KeyedReservoir;
pub use proportional::ProportionalReservoir;
pub use single::SingleReservoir;
pub use successive::SuccessiveReservoir;
pub use uniform::UniformReservoir;
