//! The line syntax that OBJ and MTL share.

use crate::import::{At, Result, ensure};

/// A keyword and what follows it.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub line: usize,
    pub keyword: &'a str,
    /// With any comment, since names may hold `#`.
    pub rest: &'a str,
}

/// Calls `read` for each statement, and names the line in its failure. A backslash joins a line to the next.
pub fn for_each(text: &str, mut read: impl FnMut(Statement) -> Result<()>) -> Result<()> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    let mut joined = String::new();
    while let Some((mut text, line)) = lines.next() {
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        if text.ends_with('\\') {
            joined.clear();
            while let Some(start) = text.strip_suffix('\\') {
                joined.extend([start, " "]);
                text = lines.next().map_or("", |(text, _)| text);
            }
            joined.push_str(text);
            text = joined.trim();
        }
        let (keyword, rest) = first_word(text);
        read(Statement { line, keyword, rest }).at(format_args!("line {line}"))?;
    }
    Ok(())
}

/// The first word of trimmed text, and the trimmed rest.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The text before the first word that starts with `#`.
pub fn without_comment(text: &str) -> &str {
    let starts_word = |&(at, _): &(usize, _)| at == 0 || text[..at].ends_with(char::is_whitespace);
    text.match_indices('#').find(starts_word).map_or(text, |(at, _)| text[..at].trim_end())
}

/// Quotes the start of a word for a message.
pub fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

fn number(word: &str) -> Result<f64> {
    match word.parse() {
        Ok(number) => Ok(number),
        // How Microsoft's C library prints what is not finite.
        Err(_) if word.contains("1.#") || word.contains("nan(") => Ok(f64::NAN),
        Err(_) => match word.split_once('#') {
            Some((start, _)) => number(start),
            None if word.contains(',') => Err(format!("{} is not a number: use a decimal point", quoted(word))),
            None => Err(format!("{} is not a number", quoted(word))),
        },
    }
}

impl<'a> Statement<'a> {
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        without_comment(self.rest).split_whitespace()
    }

    /// The first `N` numbers, zero where there are fewer, and how many there are.
    pub fn numbers<const N: usize>(self, at_least: usize) -> Result<([f32; N], usize)> {
        self.precise_numbers(at_least).map(|(numbers, count)| (numbers.map(|number| number as f32), count))
    }

    /// The same, in double precision.
    pub fn precise_numbers<const N: usize>(self, at_least: usize) -> Result<([f64; N], usize)> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for word in self.words().take(N) {
            numbers[count] = number(word)?;
            count += 1;
        }
        ensure!(count >= at_least, "{} needs {at_least} numbers, but has {count}", quoted(self.keyword));
        Ok((numbers, count))
    }
}
