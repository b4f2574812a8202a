//! Comparing pictures, for golden-image tests.
