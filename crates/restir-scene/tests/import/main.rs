//! Models as users bring them, read through the public API.

mod animation;
mod bad_input;
mod codecs;
mod corpus;
mod deformation;
mod editing;
mod fixture;
mod geometry;
mod materials;
mod mutations;
mod nodes;
mod obj;
mod outlines;
