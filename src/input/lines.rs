//! From a stream of bytes to numbered lines.

use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, UTF_8};

use super::fields::{MAX_QUOTED, record_length};
use crate::Error;
use crate::text::error_at;

/// How much of a file decides how it is read. More shows more, and costs memory.
const HEAD: usize = 1 << 20;

/// Holds 2²⁴ blank cells, which a table may start with.
const MAX_HEAD: usize = 20 << 20;

/// Holds 2²⁴ values at the 25 bytes each that numpy writes.
const MAX_LINE: usize = 512 << 20;

const SAVE: &str = "save the file as CSV in UTF-8";

/// A line of a file, or several that follow each other.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    /// The line and the column of `part`, which is a slice of the text.
    pub(crate) fn place(self, part: &str) -> (usize, usize) {
        match error_at(self.text, part, "") {
            Error::Text { line, column, .. } => (self.number + line - 1, column),
            _ => (self.number, 1),
        }
    }

    /// An error at the start of `part`, which is a slice of the text.
    pub(crate) fn error(self, part: &str, mut message: String) -> Error {
        if part.contains(char::REPLACEMENT_CHARACTER) {
            message = format!("{message}; some of its bytes are not UTF-8, so {SAVE}");
        }
        let (line, column) = self.place(part);
        Error::Text { line, column, message }
    }
}

/// A file's text, of which only a few MiB and the current line are in memory.
///
/// A byte-order mark names the encoding, which is otherwise UTF-8. Malformed bytes become U+FFFD.
pub(crate) struct Lines<'a> {
    input: &'a mut dyn Read,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    buffer: String,
    /// Where the next line starts in `buffer`, and its number.
    start: usize,
    number: usize,
    /// The line and the column at which the file ends.
    end: (usize, usize),
    /// Whether the file is a Markdown code block.
    is_fenced: bool,
    check: fn(&str) -> Result<(), Error>,
}

impl<'a> Lines<'a> {
    /// `check` sees a long line as it grows, and can refuse it before all of it is in memory.
    pub(crate) fn new(input: &'a mut dyn Read, check: fn(&str) -> Result<(), Error>) -> Result<Self, Error> {
        let decoder = Some(UTF_8.new_decoder());
        let buffer = String::new();
        let mut lines =
            Self { input, decoder, buffer, start: 0, number: 1, end: (1, 1), is_fenced: false, check };
        lines.fill(HEAD)?;
        // A file that was converted twice has a second mark.
        lines.start = lines.buffer.len() - lines.buffer.trim_start_matches('\u{feff}').len();
        if lines.rest().trim_start().starts_with("```") {
            lines.is_fenced = true;
            while lines.next_line()?.is_some_and(|line| line.text.trim().is_empty()) {}
        }
        lines.trim_end();
        Ok(lines)
    }

    /// The records in about the next MiB, without taking them. It goes on until two are not blank.
    pub(crate) fn head(&mut self) -> Result<Line<'_>, Error> {
        let mut length = 0;
        let mut records = 0;
        while (length < HEAD || (records < 2 && length < MAX_HEAD)) && length < self.rest().len() {
            let (end, next) = self.measure(length, record_length)?;
            records += usize::from(
                self.rest().get(length..end).is_some_and(|record| record.contains(char::is_alphanumeric)),
            );
            length = next;
        }
        Ok(Line { number: self.number, text: self.rest().get(..length).unwrap_or(self.rest()) })
    }

    /// The next line without its ending, even if it is empty.
    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>, Error> {
        let length = |text: &str| text.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        self.take(length)
    }

    /// Like `next_line`, but a line break between quotes does not end it.
    pub(crate) fn next_record(&mut self) -> Result<Option<Line<'_>>, Error> {
        self.take(record_length)
    }

    /// Passes over the lines above the one with this number.
    pub(crate) fn skip_to(&mut self, number: usize) -> Result<(), Error> {
        while self.number < number && self.next_line()?.is_some() {}
        Ok(())
    }

    /// An error at the end of the file, which has been reached.
    pub(crate) fn error_at_end(&self, message: String) -> Error {
        Error::Text { line: self.end.0, column: self.end.1, message }
    }

    fn rest(&self) -> &str {
        &self.buffer[self.start..]
    }

    fn take(&mut self, length: fn(&str) -> Option<usize>) -> Result<Option<Line<'_>>, Error> {
        if self.rest().is_empty() {
            return Ok(None);
        }
        let (end, next) = self.measure(0, length)?;
        let line = Line { number: self.number, text: &self.buffer[self.start..][..end] };
        self.start += next;
        self.number += 1;
        if self.start == self.buffer.len() || line.text.contains('"') {
            self.end = line.place(&line.text[end..]);
            self.number = self.end.0 + 1;
        }
        Ok(Some(line))
    }

    /// Where the line that starts at `from` in the rest ends, and where the next one starts.
    fn measure(&mut self, from: usize, length: fn(&str) -> Option<usize>) -> Result<(usize, usize), Error> {
        loop {
            let text = self.rest().get(from..).unwrap_or_default();
            let (line, after) = text.split_at(length(text).unwrap_or(text.len()));
            if line.len() > HEAD {
                (self.check)(line)?;
            }
            // The text after a line shows whether a quote in it is ever closed.
            if self.decoder.is_none() || after.len() > MAX_QUOTED {
                let ending = if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
                return Ok((from + line.len(), from + line.len() + ending));
            }
            if line.len() > MAX_LINE {
                let message = format!("this line is longer than {} MiB: {SAVE}", MAX_LINE >> 20);
                return Err(Line { number: self.number, text: self.rest() }.error(&line[..0], message));
            }
            self.fill(from + (2 * line.len()).min(MAX_LINE) + 2 * MAX_QUOTED)?;
            self.trim_end();
        }
    }

    /// Decodes until the rest has `wanted` bytes, or the input ends.
    fn fill(&mut self, wanted: usize) -> Result<(), Error> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let mut bytes = [0; 8 << 10];
        let mut text = String::new();
        if !self.buffer.is_empty() {
            self.buffer.reserve_exact((wanted + 4 * bytes.len()).saturating_sub(self.buffer.len()));
        }
        while self.buffer.len() < wanted
            && let Some(decoder) = &mut self.decoder
        {
            let count = match self.input.read(&mut bytes) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                count => count?,
            };
            text.clear();
            text.reserve(decoder.max_utf8_buffer_length(count).unwrap_or_default());
            // With that much room, the decoder takes every byte.
            let _ = decoder.decode_to_string(&bytes[..count], &mut text, count == 0);
            self.buffer.push_str(&text);
            if let Some(at) = text.find('\0') {
                let message = format!("this is not UTF-8 text, but perhaps a workbook or UTF-16: {SAVE}");
                let zero = &self.buffer[self.buffer.len() - text.len() + at..][..1];
                return Err(Line { number: self.number, text: &self.buffer }.error(zero, message));
            }
            if count == 0 {
                self.decoder = None;
            }
        }
        Ok(())
    }

    /// Once the input has ended, drops a closing fence, and the Ctrl-Z with which DOS programs end a file.
    fn trim_end(&mut self) {
        if self.decoder.is_none() {
            let mut rest = self.rest().trim_end_matches('\u{1a}');
            if self.is_fenced {
                rest = rest.trim_end().strip_suffix("```").unwrap_or(rest);
            }
            self.buffer.truncate(self.start + rest.len());
        }
    }
}
