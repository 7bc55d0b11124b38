//! Why the program ends without an answer, in the words of the command line.

use std::fmt;
use std::path::{Path, PathBuf};

use equipart::Error;
use equipart::partition::Stop;

#[derive(Debug, PartialEq)]
pub enum Failure {
    /// An error of the library, or of writing the answer.
    Library(Error),
    /// A fault in the command line, or in what it names.
    Usage(String),
    /// A fault in a file of pins, links or labels. The flags for reading apply only to the map, so they are no help.
    SideFile(Error),
    /// A failure in a file other than the map.
    InFile(PathBuf, Box<Self>),
    /// A failure, and what to do about it.
    Advised(Box<Self>, &'static str),
}

impl Failure {
    pub fn with_advice(self, advice: &'static str) -> Self {
        Self::Advised(Box::new(self), advice)
    }
}

pub fn bad_usage(message: impl Into<String>) -> Failure {
    Failure::Usage(message.into())
}

pub fn in_file(path: &Path, failure: impl Into<Failure>) -> Failure {
    Failure::InFile(path.to_owned(), Box::new(failure.into()))
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Library(Error::Stopped { why: Stop::MemoryLimit, .. }) => f.write_str(
                "the search was stopped: it needs more memory; allow that with `--memory-limit MIB`",
            ),
            Self::Library(error @ Error::Stopped { why: Stop::Stuck, .. }) => f.write_str(
                &error
                    .to_string()
                    .replace("Weighting::WeightedTrees", "--weighting weighted-trees")
                    .replace("Weighting::SpanningTrees", "--weighting trees"),
            ),
            Self::Library(Error::NoStart) => {
                f.write_str("moves are counted from a start: give one with `--start FILE`")
            }
            Self::Library(error @ (Error::Text { .. } | Error::Stopped { .. })) => {
                f.write_str(&with_flags(&error.to_string()))
            }
            Self::SideFile(Error::Text { line, column, message, .. }) => {
                let fault = without_advice(message.trim_start_matches("in the table of nodes, "));
                write!(f, "line {line}, column {column}: {fault}")
            }
            Self::Library(error) | Self::SideFile(error) => error.fmt(f),
            Self::Usage(message) => f.write_str(message),
            Self::InFile(path, failure) => write!(f, "in `{}`: {failure}", path.display()),
            Self::Advised(failure, advice) => write!(f, "{failure}; {advice}"),
        }
    }
}

/// The methods that the library's messages may advise. Each has a flag of the same name.
#[rustfmt::skip]
const METHODS: [&str; 14] = [
    "add_parallel", "blanks", "decimal_mark", "decimals", "edge_weight", "ends", "header", "id", "keep_totals",
    "long", "minimize", "no_data", "row_labels", "value",
];

/// The flag that stands for a call such as `header(true)`, if `code` is a call of one of `METHODS`.
fn flag_for(code: &str) -> Option<String> {
    let (method, argument) = code.strip_suffix(')')?.split_once('(')?;
    if !METHODS.contains(&method) {
        return None;
    }
    let flag = format!("--{}", method.replace('_', "-"));
    Some(match (method, argument) {
        ("value", "\"\"") => "--sums any".to_owned(),
        ("add_parallel" | "keep_totals" | "long", _) => flag,
        ("no_data", _) => format!("{flag} {argument}"),
        (_, "true") => format!("{flag} yes"),
        (_, "false") => format!("{flag} no"),
        _ => match argument.split_once("::") {
            Some((_, variant)) => format!("{flag} {}", variant.to_lowercase()),
            None => format!("{flag} {}", argument.replace(',', "").to_uppercase()),
        },
    })
}

/// `message` with a flag in place of each method that it advises in backticks.
fn with_flags(message: &str) -> String {
    let parts: Vec<String> =
        message.split('`').map(|part| flag_for(part).unwrap_or(part.to_owned())).collect();
    parts.join("`")
}

/// `message` up to the clause in which it first advises a method.
fn without_advice(message: &str) -> &str {
    let is_call = |&at: &usize| message[at + 1..].split('`').next().and_then(flag_for).is_some();
    let Some(advice) = message.match_indices('`').map(|(at, _)| at).find(is_call) else { return message };
    let clause = [": ", "; ", ", or "].iter().filter_map(|mark| message[..advice].rfind(mark)).max();
    &message[..clause.unwrap_or(message.len())]
}
