//! The window in which a scene is explored.
