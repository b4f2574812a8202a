//! Alias tables, guide tables and reservoir samplers.
