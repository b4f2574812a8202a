/// A name for an instance or a light. One entry of a file may stand for millions, each with a copy of its name.
pub(crate) fn capped(name: &str) -> String {
    name.chars().take(crate::limits::NAME_LENGTH).collect()
}
