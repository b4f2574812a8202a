//! What the example programs in `src/bin` share: a scene built in code, and a small deferred renderer.

mod courtyard;
pub mod deferred;

pub use courtyard::Courtyard;
