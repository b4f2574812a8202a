//! Turning a bare model into a picture: lamps, environments, framing and scene files.
