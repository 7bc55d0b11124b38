//! The whole text of a file, which gives each of its fields a place.

use std::borrow::Cow;
use std::io::Read;

use crate::Error;
use crate::input::{Line, Lines, Number, Numbers, is_missing};
use crate::text::{quoted, quoted_name};

/// Keeps offsets within `u32`.
const MAX_BYTES: usize = 2 << 30;

/// The most names that a message lists.
const LISTED_NAMES: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct Document {
    pub text: String,
    /// Whether quoted fields have JSON's escapes, and not CSV's.
    #[cfg(feature = "json")]
    pub is_json: bool,
    /// Starts each message, where an error could be in either of two files.
    label: &'static str,
}

impl Document {
    pub(crate) fn read(input: &mut dyn Read, label: &'static str) -> Result<Self, Error> {
        let mut document = Self { label, ..Self::default() };
        document.fill(input).map_err(|error| document.labelled(error))?;
        Ok(document)
    }

    fn fill(&mut self, input: &mut dyn Read) -> Result<(), Error> {
        let mut lines = Lines::new(input, |_| Ok(()))?;
        let mut number = 1;
        while let Some(line) = lines.next_record()? {
            if self.text.len() + line.text.len() >= MAX_BYTES {
                return Err(line.error(&line.text[..0], "the file is larger than 2 GiB".to_owned()));
            } else if number == 1 && line.number > 1 {
                // A Markdown fence was passed over.
                self.text = "\n".repeat((line.number - 1).min(MAX_BYTES / 2));
            } else if number > 1 {
                self.text.push('\n');
            }
            self.text.push_str(line.text);
            number += 1;
        }
        Ok(())
    }

    pub(super) fn line(&self) -> Line<'_> {
        Line { number: 1, text: &self.text }
    }

    /// Where `part`, a slice of the text, starts.
    pub(super) fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// An error at the start of `part`, a slice of the text.
    pub(crate) fn error(&self, part: &str, message: impl Into<String>) -> Error {
        self.labelled(self.line().error(part, message.into()))
    }

    pub(crate) fn error_at_end(&self, message: impl Into<String>) -> Error {
        self.error(&self.text[self.text.len()..], message)
    }

    pub(super) fn labelled(&self, mut error: Error) -> Error {
        if let Error::Text { message, .. } = &mut error {
            message.insert_str(0, self.label);
        }
        error
    }

    /// What a field says, without its quotes and escapes.
    pub(crate) fn unescaped<'a>(&self, field: &'a str) -> Cow<'a, str> {
        let inside = inside_quotes(field);
        #[cfg(feature = "json")]
        if self.is_json {
            return match field {
                "null" => "".into(),
                // A tuple is an id too, and its indentation depends on where it stands.
                _ if field.starts_with(['[', '{']) => field.lines().map(str::trim).collect::<String>().into(),
                _ if field.contains('\\') => serde_json::from_str(field).map_or(inside.into(), Cow::Owned),
                _ => inside.into(),
            };
        }
        if inside.len() < field.len() && inside.contains('"') {
            inside.replace("\"\"", "\"").into()
        } else {
            inside.into()
        }
    }

    /// A field as the id or the name of a node.
    pub(super) fn id<'a>(&self, field: &'a str) -> Result<Cow<'a, str>, Error> {
        let id = self.unescaped(field);
        if id.is_empty() {
            Err(self.error(field, "the id or name of a node is missing"))
        } else if field.contains(char::REPLACEMENT_CHARACTER) {
            // Two names that differ only in such bytes would become one.
            Err(self.error(field, format!("{} can't name a node", quoted_name(&id))))
        } else {
            Ok(id)
        }
    }

    /// A field as a number. `what` names its column.
    pub(super) fn number(&self, field: &str, what: &str, numbers: &mut Numbers) -> Result<Number, Error> {
        let word = bare(field);
        numbers.parse(word).map_err(|message| self.error(field, message))?.ok_or_else(|| {
            let what = quoted_name(what);
            if word.is_empty() || is_missing(word) {
                self.error(field, format!("a value of {what} is missing"))
            } else {
                self.error(field, format!("{what} needs a number, but this is {}", quoted(word)))
            }
        })
    }

    /// A field as a finite float.
    pub(super) fn float(&self, field: &str, what: &str, numbers: &mut Numbers) -> Result<f64, Error> {
        let float = self.number(field, what, numbers)?.to_f64().or_else(|| bare(field).parse().ok());
        float
            .filter(|float| float.is_finite())
            .ok_or_else(|| self.error(field, format!("{} is out of range", quoted(bare(field)))))
    }
}

fn inside_quotes(field: &str) -> &str {
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

/// A field that should hold a number, without quotes and spaces.
pub(super) fn bare(field: &str) -> &str {
    inside_quotes(field).trim()
}

/// Where `name` is among `names`: in its own letter case, or else in any. The error is the message for a name that
/// is there twice.
pub(super) fn find_name(names: &[impl AsRef<str>], name: &str) -> Result<Option<usize>, String> {
    let lowercase = |name| str::chars(name).flat_map(char::to_lowercase);
    let all = 0..names.len();
    let mut found: Vec<usize> = all.clone().filter(|&at| names[at].as_ref() == name).collect();
    if found.is_empty() {
        found.extend(all.filter(|&at| lowercase(names[at].as_ref()).eq(lowercase(name))));
    }
    match found[..] {
        [] | [_] => Ok(found.pop()),
        _ => Err(format!("two columns or attributes are called {}: rename one", quoted_name(name))),
    }
}

/// Says that `owners` have no column `name`, and which they have.
pub(super) fn no_such_column(owners: &str, name: &str, known: &[impl AsRef<str>]) -> String {
    format!("the {owners} have no column or attribute {}: they have {}", quoted_name(name), listed(known))
}

pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<String> = names.iter().take(LISTED_NAMES).map(|name| quoted_name(name.as_ref())).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=LISTED_NAMES => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - LISTED_NAMES),
    }
}

/// Refuses a file whose first line shows a format that no method reads.
pub(super) fn refuse_other_format(line: Line<'_>) -> Result<(), Error> {
    const SIGNS: [(&str, &str); 9] = [
        ("%%matrixmarket", "MatrixMarket"),
        ("<?xml", "XML"),
        ("<graphml", "GraphML"),
        ("*vertices", "Pajek"),
        ("graph [", "GML"),
        ("graph {", "DOT"),
        ("digraph ", "DOT"),
        ("{\"", "JSON"),
        ("{", "JSON"),
    ];
    let text = line.text.trim();
    let shows = |sign: &str| {
        // An id may be a GUID in braces.
        let start = if sign == "{" { Some(text) } else { text.get(..sign.len()) };
        start.is_some_and(|start| start.eq_ignore_ascii_case(sign))
    };
    match SIGNS.iter().find(|(sign, _)| shows(sign)) {
        Some((_, format)) => {
            Err(line.error(&text[..0], format!("this is {format}, and neither METIS nor an edge list")))
        }
        None => Ok(()),
    }
}
