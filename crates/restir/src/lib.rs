//! ReSTIR direct lighting.
