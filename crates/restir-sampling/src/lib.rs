//! Alias tables, guide tables and reservoir samplers, for any item type and any [`rand_core`] generator.
//!
//! [`SampleStream`] gives every iterator the common cases in one call:
//!
//! ```
//! use rand::{SeedableRng, rngs::SmallRng};
//! use restir_sampling::SampleStream;
//!
//! let mut rng = SmallRng::seed_from_u64(7);
//! let words = "a stream whose length nobody knows".split(' ');
//! assert_eq!(words.clone().sample_uniform(2, &mut rng).len(), 2);
//!
//! let by_length = words.map(|word| (word, word.len() as f64));
//! assert_eq!(by_length.sample_successive(3, &mut rng)?.len(), 3);
//! # Ok::<(), restir_sampling::WeightError>(())
//! ```
//!
//! # Which sampler
//!
//! | You want | Use |
//! |---|---|
//! | Many draws from fixed weights | [`AliasTable`] |
//! | The same, keeping stratified inputs stratified | [`GuideTable`], [`GuideTable2d`] |
//! | k distinct indices below a known length | [`sample_indices`] |
//! | One item of a weighted stream | [`SingleReservoir`] |
//! | k items of a stream, all equally likely | [`UniformReservoir`], [`KeyedReservoir`] |
//! | k items, each *drawn* in proportion to weight from those left | [`SuccessiveReservoir`] |
//! | k items, each *included* in proportion to weight | [`ProportionalReservoir`] |
//!
//! The last two differ. Take two items of three, with weights 1, 1 and 2. Successive draws include the heavy item
//! with probability 5/6 and each light one with 7/12: that is a raffle. Proportional inclusion gives 1 and 1/2: that
//! is what an estimate of a sum needs.
//!
//! # Conventions
//!
//! - Offering a reservoir one item spends a random number on it. `extend` takes an iterator and jumps from one
//!   accepted item to the next. The distribution is the same, and the two can be mixed.
//! - A reservoir of size k holds fewer items if the stream has fewer. k may be 0 or `usize::MAX`.
//! - A weight of zero is never chosen. A negative, NaN or infinite weight is a [`WeightError`] that names its index.
//!   The reservoir drops that item and stays usable; `extend` stops there.

mod indices;
mod random;
mod reservoir;
mod stream;
mod table;
mod weight;

pub use indices::sample_indices;
pub use reservoir::{KeyedReservoir, ProportionalReservoir, SingleReservoir, SuccessiveReservoir, UniformReservoir};
pub use stream::SampleStream;
pub use table::{AliasEntry, AliasTable, GuideTable, GuideTable2d, Selection, Selection2d};
pub use weight::WeightError;
