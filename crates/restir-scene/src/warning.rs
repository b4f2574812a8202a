/// Something that the user should know, but that does not stop a render.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// A stable, kebab-case name for the kind of warning, for programs to match.
    pub code: &'static str,
    /// What happened, for people.
    pub message: String,
}
