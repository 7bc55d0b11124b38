//! What every reader of files shares: from a stream of bytes to lines, records and fields.
//!
//! [`Lines`] decodes the stream. A *record* is a line, but a line break between quotes does not end it. A
//! [`Separator`] splits a record into fields, which stay slices of the text, so that an error can name their place:
//!
//! ```text
//! "Elm, East",7.5,,n/a      the fields  "Elm, East"   7.5    (nothing)   n/a
//!                           their kinds     Name     Value     Empty    Value
//! ```
//!
//! A quote that is never closed is an ordinary character, so that it can't swallow the rest of a file.

pub(crate) mod number;
pub(crate) mod table;
pub(crate) mod totals;

use std::io::{ErrorKind, Read};
use std::iter;

use encoding_rs::{Decoder, UTF_8};

use crate::Error;
use crate::text::{Excerpt, is_digits};
use number::{DecimalMark, Number, NumberOptions, Numbers};

/// How many bytes at the start of a file decide how it is read. More would show more, and cost memory.
const HEAD: usize = 1 << 20;

/// The most bytes that are read ahead to tell a file's format while its lines are blank. This holds 2²⁴ blank
/// cells, which a table may start with.
const MAX_HEAD: usize = 20 << 20;

/// The longest line, in bytes. It holds 2²⁴ values at the 25 bytes each that numpy writes.
const MAX_LINE: usize = 512 << 20;

/// The most bytes that a quoted field may have. The reader keeps this many in memory beyond the current line, to
/// find a closing quote.
const MAX_QUOTED: usize = 1 << 20;

/// How far a file without quoted fields is read ahead, in bytes. It is small, so that the text stays in the processor's cache.
const SHORT_LOOKAHEAD: usize = 32 << 10;

const SAVE: &str = "save the file as CSV in UTF-8";

/// A check that is run on a very long line while it is being read, so that the line can be refused before all of it is in memory.
type LineCheck = fn(&str) -> Result<(), Error>;

/// Gives the length of the first line or record of a text, if a line break ends it.
type FirstLength = fn(&str) -> Option<usize>;

/// A file's text, of which only a few MiB and the current line are in memory.
///
/// A byte-order mark names the encoding, which is otherwise UTF-8. Malformed bytes become U+FFFD.
pub(crate) struct Lines<'a> {
    input: &'a mut dyn Read,
    /// The decoder is dropped once the input has ended.
    decoder: Option<Decoder>,
    buffer: String,
    /// Where the next line starts in `buffer`.
    start: usize,
    /// A line that starts before this byte of `buffer` is known to end in it.
    whole_until: usize,
    /// How many bytes beyond a line are in memory before the line is given out, unless the file ends sooner.
    lookahead: usize,
    /// The number of the next line, counted from 1.
    number: usize,
    /// The line and the column at which the file ends, once its last line has been taken.
    end: (usize, usize),
    /// Whether the file is a Markdown code block.
    is_fenced: bool,
    check: LineCheck,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(input: &'a mut dyn Read, check: LineCheck) -> Result<Self, Error> {
        Self::with_lookahead(input, check, MAX_QUOTED)
    }

    /// The lines of a file that has no quoted fields, and so no records.
    pub(crate) fn unquoted(input: &'a mut dyn Read) -> Result<Self, Error> {
        Self::with_lookahead(input, |_| Ok(()), SHORT_LOOKAHEAD)
    }

    fn with_lookahead(input: &'a mut dyn Read, check: LineCheck, lookahead: usize) -> Result<Self, Error> {
        let mut lines = Self {
            input,
            decoder: Some(UTF_8.new_decoder()),
            buffer: String::new(),
            start: 0,
            whole_until: 0,
            lookahead,
            number: 1,
            end: (1, 1),
            is_fenced: false,
            check,
        };
        lines.fill(lookahead)?;
        // A file that was converted twice has a second byte-order mark.
        lines.start = lines.buffer.len() - lines.buffer.trim_start_matches('\u{feff}').len();
        if lines.rest().trim_start().starts_with("```") {
            lines.is_fenced = true;
            while lines.next_line()?.is_some_and(|line| line.text.trim().is_empty()) {}
        }
        lines.trim_end();
        Ok(lines)
    }

    /// About the next MiB of text, in whole lines, without consuming it. It is longer if that is needed to hold two
    /// lines that are not blank.
    pub(crate) fn head(&mut self) -> Result<Excerpt<'_>, Error> {
        let mut length = 0;
        let mut filled = 0;
        while (length < HEAD || (filled < 2 && length < MAX_HEAD)) && length < self.rest().len() {
            let (end, next) = self.measure(length, record_length)?;
            let record = self.rest().get(length..end).unwrap_or_default();
            filled += usize::from(record.contains(char::is_alphanumeric));
            length = next;
        }
        Ok(Excerpt { number: self.number, text: self.rest().get(..length).unwrap_or(self.rest()) })
    }

    /// The next line without its ending, even if it is empty.
    pub(crate) fn next_line(&mut self) -> Result<Option<Excerpt<'_>>, Error> {
        self.take(line_length)
    }

    /// The next line and some of the text after it, without consuming any. A caller that goes through every byte of the line
    /// finds its end anyway, and gives that to [`pass_line`](Self::pass_line).
    #[inline]
    pub(crate) fn peek_line(&mut self) -> Result<Option<Excerpt<'_>>, Error> {
        if self.start >= self.whole_until {
            self.measure(0, line_length)?;
            let settled = &self.buffer.as_bytes()[..self.buffer.len().saturating_sub(self.lookahead)];
            self.whole_until = match self.decoder {
                Some(_) => settled.iter().rposition(|&byte| is_line_break(byte)).unwrap_or(0),
                None => self.buffer.len(),
            };
        }
        let text = self.rest();
        Ok((!text.is_empty()).then_some(Excerpt { number: self.number, text }))
    }

    /// Consumes the next line, which has `length` bytes before its ending.
    #[inline]
    pub(crate) fn pass_line(&mut self, length: usize) {
        let line = self.start..self.start + length;
        self.start = line.end + ending_length(&self.buffer.as_bytes()[line.end..]);
        if self.start == self.buffer.len() {
            self.end = (self.number, 1 + self.buffer[line].chars().count());
        }
        self.number += 1;
    }

    /// The next record, even if it is empty, without its ending. A record is a line, except that a line break
    /// between quotes does not end it.
    pub(crate) fn next_record(&mut self) -> Result<Option<Excerpt<'_>>, Error> {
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

    /// All the text that is left, and the number of the line on which it starts. It must be shorter than `limit` bytes.
    fn into_rest(mut self, limit: usize) -> Result<(usize, String), Error> {
        while self.decoder.is_some() {
            if self.rest().len() >= limit {
                let message = format!("the file is larger than {} GiB", limit >> 30);
                return Err(Error::Text { line: self.number, column: 1, message });
            }
            self.fill((2 * self.rest().len()).clamp(HEAD, limit))?;
            self.trim_end();
        }
        self.buffer.drain(..self.start);
        self.buffer.shrink_to_fit();
        Ok((self.number, self.buffer))
    }

    #[inline]
    fn rest(&self) -> &str {
        &self.buffer[self.start..]
    }

    fn take(&mut self, length: FirstLength) -> Result<Option<Excerpt<'_>>, Error> {
        if self.rest().is_empty() {
            return Ok(None);
        }
        let (end, next) = self.measure(0, length)?;
        let line = Excerpt { number: self.number, text: &self.buffer[self.start..][..end] };
        self.start += next;
        self.number += 1;
        // A record can hold line breaks only between quotes, so look for a quote first, which is quicker.
        let spans_lines = line.text.contains('"') && line.text.contains(['\n', '\r']);
        if self.start == self.buffer.len() || spans_lines {
            self.end = line.place(&line.text[end..]);
            self.number = self.end.0 + 1;
        }
        Ok(Some(line))
    }

    /// Where the line that starts at `from` ends, and where the next one starts. All three count bytes of `rest`.
    fn measure(&mut self, from: usize, length: FirstLength) -> Result<(usize, usize), Error> {
        loop {
            let text = self.rest().get(from..).unwrap_or_default();
            let (line, after) = text.split_at(length(text).unwrap_or(text.len()));
            if line.len() > HEAD {
                (self.check)(line)?;
            }
            // Accept the line only once enough text after it is in memory to show whether a quote in it is ever closed.
            if self.decoder.is_none() || after.len() > self.lookahead {
                return Ok((from + line.len(), from + line.len() + ending_length(after.as_bytes())));
            }
            if line.len() > MAX_LINE {
                let message = format!("this line is longer than {} MiB: {SAVE}", MAX_LINE >> 20);
                return Err(Excerpt { number: self.number, text: self.rest() }.error(&line[..0], message));
            }
            self.fill(from + (2 * line.len()).min(MAX_LINE) + 2 * self.lookahead)?;
            self.trim_end();
        }
    }

    /// Decodes until `rest` has `wanted` bytes, or the input ends.
    fn fill(&mut self, wanted: usize) -> Result<(), Error> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.whole_until = 0;
        let mut bytes = [0; 16 << 10];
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
            // `text` has room for the longest possible output, so the decoder consumes every byte and its result can be ignored.
            let _ = decoder.decode_to_string(&bytes[..count], &mut text, count == 0);
            self.buffer.push_str(&text);
            if let Some(at) = text.find('\0') {
                let message = format!("this is not UTF-8 text, but perhaps a workbook or UTF-16: {SAVE}");
                let zero = &self.buffer[self.buffer.len() - text.len() + at..][..1];
                return Err(Excerpt { number: self.number, text: &self.buffer }.error(zero, message));
            }
            if count == 0 {
                self.decoder = None;
            }
        }
        Ok(())
    }

    /// Once the input has ended, drops the backticks that close a Markdown code block, and the Ctrl-Z with which
    /// DOS programs end a file.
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

#[inline]
pub(crate) fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The length of the first line of `text`, if a line break ends it.
fn line_length(text: &str) -> Option<usize> {
    text.bytes().position(is_line_break)
}

/// The length of a line's ending, given all that follows the line.
#[inline]
fn ending_length(after: &[u8]) -> usize {
    if after.starts_with(b"\r\n") { 2 } else { after.len().min(1) }
}

/// How many fields of a record are looked at to find the separator. More would slow wide tables down.
const SAMPLED_FIELDS: usize = 50;

/// What stands between the fields of a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    Pipe = b'|',
    /// Any run of spaces and tabs.
    Space = b' ',
}

impl Separator {
    /// Of two separators that fit a record equally well, the earlier wins: `1,5;2` has two fields.
    const ALL: [Self; 5] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Pipe, Self::Space];

    /// The separator that a first line such as Excel's `sep=;` names.
    pub(crate) fn named_by(line: &str) -> Option<Self> {
        let (key, value) = line.split_at_checked(4)?;
        let is_named = |separator: &Self| value.as_bytes() == [*separator as u8];
        if key.eq_ignore_ascii_case("sep=") { Self::ALL.into_iter().find(is_named) } else { None }
    }

    /// The separator that finds numbers in most of `records`. `mark` is the decimal mark, if it is known.
    pub(crate) fn between_numbers(records: &[&str], mark: Option<DecimalMark>) -> Self {
        let commas_separate = mark != Some(DecimalMark::Comma) || !has_commas_only_in_numbers(records);
        let mut votes = [0; Self::ALL.len()];
        let mut best = Self::ALL.len() - 1;
        for choice in records.iter().filter_map(|record| vote(record, commas_separate)) {
            votes[choice] += 1;
            // If two separators have equal votes, the one chosen by the later line wins, because the first lines may be titles.
            if votes[choice] >= votes[best] {
                best = choice;
            }
        }
        Self::ALL[best]
    }

    /// The fields of `record`, trimmed, with their quotes.
    #[inline]
    pub(crate) fn split(self, record: &str) -> impl Iterator<Item = &str> + Clone {
        let has_spaces = self == Self::Space;
        let ends = if has_spaces { [b' ', b'\t'] } else { [self as u8; 2] };
        let mut rest = Some(record);
        let fields = iter::from_fn(move || {
            let text = if has_spaces { rest?.trim_ascii_start() } else { rest? };
            let end = find_unquoted(text, ends);
            rest = end.map(|end| &text[end + 1..]);
            let field = &text[..end.unwrap_or(text.len())];
            // Most fields need no trimming, which bytes show faster than characters do.
            let is_trim = matches!(field.as_bytes(), [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']);
            Some(if is_trim { field } else { field.trim() })
        });
        fields.filter(move |field| !has_spaces || !field.is_empty())
    }

    /// A parser for the numbers of a table with this separator, in which `1,234` may be a fraction or a thousand.
    pub(crate) fn numbers(self, options: NumberOptions) -> Numbers {
        // As a fraction, `1,234` has three decimal places. A user who asks for fewer places is not expecting such a fraction.
        let wants_fractions = options.decimals >= Some(3);
        let mut numbers = Numbers::new(options);
        if !wants_fractions && !matches!(self, Self::Comma | Self::Space) {
            numbers.mark_of_doubtful_point = None;
        }
        numbers.mark_of_doubtful_comma = match self {
            Self::Comma if options.decimals <= Some(0) => Some(DecimalMark::Point),
            _ if wants_fractions && self != Self::Comma => Some(DecimalMark::Comma),
            _ => None,
        };
        numbers
    }
}

/// The lines of `text`, without their endings. A line break between quotes does not end a line.
pub(crate) fn records(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (record, rest) = text.split_at(record_length(text).unwrap_or(text.len()));
        text = &rest[ending_length(rest.as_bytes())..];
        Some(record)
    })
}

/// The length of the first record of `text`, if a line break ends it.
fn record_length(text: &str) -> Option<usize> {
    find_unquoted(text, [b'\n', b'\r'])
}

/// The position in `text` of the first byte that is one of `ends` and stands outside quotes.
#[inline]
fn find_unquoted(text: &str, ends: [u8; 2]) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += bytes[at..].iter().position(|&byte| byte == ends[0] || byte == ends[1] || byte == b'"')?;
        if bytes[at] != b'"' {
            return Some(at);
        }
        let opens = at == 0 || is_boundary(bytes[at - 1]);
        at += if opens { quoted_length(&bytes[at..]).unwrap_or(1) } else { 1 };
    }
}

/// Whether a quoted field may start after this byte, or end before it.
fn is_boundary(byte: u8) -> bool {
    matches!(byte, b';' | b',' | b'|') || byte.is_ascii_whitespace()
}

/// The length of the quoted field that starts `bytes`, if its closing quote ends a field.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += bytes.get(at..bytes.len().min(MAX_QUOTED))?.iter().position(|&byte| byte == b'"')? + 1;
        match bytes.get(at) {
            Some(b'"') => at += 1,
            next => return next.is_none_or(|&byte| is_boundary(byte)).then_some(at),
        }
    }
}

/// The separator that finds numbers in `record` and leaves the fewest fields of text, as an index into `Separator::ALL`.
fn vote(record: &str, commas_separate: bool) -> Option<usize> {
    let mut best = None;
    let mut least_penalty = usize::MAX;
    for (choice, &separator) in Separator::ALL.iter().enumerate() {
        let is_absent = separator != Separator::Space && !record.contains(char::from(separator as u8));
        if is_absent || (separator == Separator::Comma && (!commas_separate || has_decimal_commas(record))) {
            continue;
        }
        let kinds: Vec<Kind> = separator.split(record).take(SAMPLED_FIELDS).map(kind).collect();
        let texts = kinds.iter().filter(|kind| kind.is_text()).count();
        // A separator that gives only empty fields at the start of the line stays a candidate, since the line may have numbers
        // further to the right.
        let has_values = kinds.contains(&Kind::Value)
            || (separator != Separator::Space && texts == 0 && kinds.len() == SAMPLED_FIELDS);
        // Tabs that stand only at the ends of the line may be padding, so another separator that fits equally well is preferred.
        let only_pads = separator == Separator::Tab && !record.trim().contains('\t');
        let penalty = 2 * texts + usize::from(only_pads);
        if kinds.len() > 1 && has_values && penalty < least_penalty {
            best = Some(choice);
            least_penalty = penalty;
        }
    }
    best
}

/// Whether there are commas inside words, and each could be a decimal mark.
fn has_commas_only_in_numbers(records: &[&str]) -> bool {
    let words = records.iter().flat_map(|record| record.split([' ', '\t', ';', '|']).take(SAMPLED_FIELDS));
    let mut words = words.map(|word| unquoted(word).trim_end_matches(',')).filter(|word| word.contains(','));
    words.clone().next().is_some() && words.all(|word| Number::parse(word, DecimalMark::Comma).is_some())
}

/// Whether `record` has semicolons, and at most one comma between two of them, as in `north;1,5`.
fn has_decimal_commas(record: &str) -> bool {
    let is_decimal = |(_, places): (&str, &str)| !places.contains(',') && !places.starts_with(' ');
    let mut parts = record.split(';').take(SAMPLED_FIELDS);
    record.contains(';')
        && !record.contains('"')
        && parts.all(|part| part.split_once(',').is_none_or(is_decimal))
}

/// How R, pandas, numpy, JSON and spreadsheets write that a value is missing.
const MISSING: [&str; 8] = ["na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "none"];

/// What a field looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    /// A number, `#`, `.`, or a word for a missing value.
    Value,
    /// Text that has a letter before any digit.
    Name,
    /// Text that is no number and has no letter before its first digit, or that starts with `#`. It may be a
    /// damaged number: `1O`, `$5`, `#REF!`.
    Other,
}

impl Kind {
    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Name | Self::Other)
    }
}

pub(crate) fn kind(field: &str) -> Kind {
    if is_digits(field) {
        return if field.is_empty() { Kind::Empty } else { Kind::Value };
    }
    let field = unquoted(field);

    if field.is_empty() {
        Kind::Empty
    } else if matches!(field, "#" | ".") || is_missing(field) || is_number(field) {
        Kind::Value
    } else if is_r_index(field)
        // U+FFFD stands for a byte that is not UTF-8. One may be a currency sign, but two in a row are taken for a word in
        // another encoding.
        || field.starts_with("\u{fffd}\u{fffd}")
        || (field.chars().find(|symbol| symbol.is_alphanumeric()).is_some_and(char::is_alphabetic)
            && !field.starts_with('#')
            && !is_one_of(field.trim_start_matches(['-', '+']), &["inf", "infinity", "true", "false"]))
    {
        Kind::Name
    } else {
        Kind::Other
    }
}

/// `field` without the quotes and spaces around it. Doubled quotes inside it stay doubled.
pub(crate) fn unquoted(field: &str) -> &str {
    let field = field.trim();
    let inside = |quote| field.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(field, str::trim)
}

/// Whether `field` is how R prints the number of a row or a column: `[2,]` or `[,2]`.
fn is_r_index(field: &str) -> bool {
    let inside = field.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.and_then(|inside| inside.strip_prefix(',').or(inside.strip_suffix(','))).is_some_and(is_digits)
}

/// Whether `field` is a number under either decimal mark.
pub(crate) fn is_number(field: &str) -> bool {
    Number::parse_any(unquoted(field)).is_some()
}

pub(crate) fn is_missing(word: &str) -> bool {
    is_one_of(word, &MISSING)
}

pub(crate) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Whether `text` is more than a number with one typo: it has two letters in a row, or is an index as R prints it, such as `[2,]`.
pub(crate) fn has_word(text: &str) -> bool {
    let is_letter = |symbol: char| symbol.is_alphabetic() || symbol == '\u{fffd}';
    let is_word = |part: &str| {
        // A stray letter beside the `e` of a number, as in `1.4eq02`, makes no word.
        let is_float = matches!(part.as_bytes(), [b'0'..=b'9', .., b'0'..=b'9']) && part.contains(['e', 'E']);
        !is_float
            && part.chars().zip(part.chars().skip(1)).any(|(one, next)| is_letter(one) && is_letter(next))
    };
    text.split([' ', '\t', ',', ';', '|', '"']).any(is_word) || is_r_index(text.trim())
}
