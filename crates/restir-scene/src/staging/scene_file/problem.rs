//! Mistakes in a scene file, shown in place.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::ops::Range;

/// The most names that a hint lists.
const MAX_LISTED: usize = 32;

pub(super) type Result<T> = std::result::Result<T, Problem>;

/// What is wrong, and in which bytes of the file.
#[derive(Debug)]
pub(super) struct Problem {
    span: Range<usize>,
    message: String,
    hint: Option<String>,
}

impl Problem {
    pub fn new(span: Range<usize>, message: impl ToString) -> Self {
        Self { span, message: message.to_string(), hint: None }
    }

    pub fn hint(self, hint: impl ToString) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// A name that is not among the known ones. The hint is the nearest of them, or else all.
    pub fn unknown(span: Range<usize>, what: &str, name: &str, known: &[&str]) -> Self {
        let hint = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean {}?", quoted(near)),
            None if known.is_empty() => format!("no {what} is defined"),
            None => {
                let listed: Vec<_> = known.iter().take(MAX_LISTED).map(|name| quoted(name)).collect();
                let rest = if known.len() > MAX_LISTED { ", ..." } else { "" };
                format!("expected one of {}{rest}", listed.join(", "))
            }
        };
        Self::new(span, format!("unknown {what} {}", quoted(name))).hint(hint)
    }

    /// The place and the cause, then the line with the place underlined.
    pub fn show(&self, text: &str) -> String {
        let span = text.floor_char_boundary(self.span.start)..text.floor_char_boundary(self.span.end);
        let lines_so_far = text[..span.start].split('\n');
        let (line, column) = lines_so_far.fold((0, 0), |(line, _), last| (line + 1, last.chars().count() + 1));
        let mut report = Group::with_level(Level::ERROR)
            .element(Snippet::source(text).annotation(AnnotationKind::Primary.span(span)));
        if let Some(hint) = &self.hint {
            report = report.element(Level::HELP.message(hint));
        }
        format!("line {line}, column {column}: {}\n{}", self.message, Renderer::plain().render(&[report]))
    }
}

/// The user's text in backticks, with no control characters left in it.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", text.escape_debug())
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub(super) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = candidates.map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase()), other));
    scored.filter(|&(score, _)| score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}
