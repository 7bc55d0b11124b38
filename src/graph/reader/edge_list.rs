//! One edge a line, and perhaps a table of nodes.

use std::io::Read;

use super::dataset::{Columns, Dataset, Draft};
use super::document::{Document, bare, find_name, listed, no_such_column};
use super::links::Links;
use super::options::Reader;
use super::sheet::{Header, Sheet, Top};
use super::table::{Ids, Table};
use crate::Error;
use crate::input::{Numbers, Separator, is_digits, kind};
use crate::text::quoted_name;

/// What a header calls the ends, unless [`Reader::ends`] says otherwise.
const END_NAMES: [[&str; 2]; 2] = [["source", "target"], ["from", "to"]];

const NAME_THE_ENDS: &str = "name the columns of the ends with `ends(a, b)`";

const IF_HEADER: &str = "if this line is a header, use `header(true)`";

pub(super) fn read(
    reader: &Reader,
    edges: &mut dyn Read,
    nodes: Option<&mut dyn Read>,
) -> Result<Dataset, Error> {
    let table = nodes.map(|nodes| Table::read(reader, nodes)).transpose()?;
    let mut ids = table.as_ref().map_or_else(|| Ok(Ids::default()), |table| table.names(table.ids))?;
    let document = &Document::read(edges, "")?;
    let sheet = open(reader, document)?;
    let layout = Layout::new(reader, &sheet)?;
    let may_hide_header = reader.header.is_none() && sheet.header == Header::Absent;

    let mut links = Links::new(document, reader.add_parallel);
    let mut rows = 0;
    let mut is_first_edge_apart = true;
    // The first mention of each id such as `2.0`.
    let mut floats = Vec::new();
    // CSV has no comments, so there a row such as `#N/A,b` may be an edge.
    let is_csv = sheet.header == Header::Plain
        || matches!(sheet.top.separator, Separator::Comma | Separator::Semicolon);
    sheet.for_each(is_csv, &mut |fields| {
        let mut ends = [0; 2];
        for (end, field) in ends.iter_mut().zip(layout.ends.map(|column| fields[column])) {
            let id = document.id(field)?;
            if field.starts_with(['#', '%']) {
                let message = "this could be an id or start a comment: put an id in quotes everywhere, and a \
                               space after the mark of a comment";
                return Err(document.error(field, message));
            }
            *end = if let Some(&node) = ids.numbers.get(&*id) {
                node
            } else if table.is_none() {
                if id.strip_suffix(".0").is_some_and(is_digits) {
                    floats.push(field);
                }
                ids.add(&id)?
            } else {
                let hint =
                    if may_hide_header && rows == 0 { format!(": {IF_HEADER}") } else { String::new() };
                let message = format!("the table of nodes has no id {}{hint}", quoted_name(&id));
                return Err(document.error(field, message));
            };
        }
        is_first_edge_apart &= if rows == 0 { ends[0] != ends[1] } else { ends[0].min(ends[1]) > 1 };
        rows += 1;
        let weight = layout.weight(document, fields)?;
        // A loop's weight is never used, but a line of units such as `-,-,km` would add an island.
        if let Some(field) = weight
            && ends[0] == ends[1]
            && kind(field).is_text()
        {
            return Err(document.error(field, "an edge's weight must be a number: delete a line of units"));
        }
        links.add(ends, weight)
    })?;

    if may_hide_header && table.is_none() && rows > 1 && is_first_edge_apart && could_be_header(&ids) {
        return Err(sheet.error(format!(
            "no other edge has either of these ends: {IF_HEADER}, and if it is an edge, `header(false)`"
        )));
    } else if ids.names.is_empty() {
        return Err(document.error_at_end("the file has no edges"));
    }
    refuse_two_spellings(document, &floats, &ids)?;
    if let Some(name) = reader.required_weight()
        && links.lacks_weights()
    {
        let dictionary = sheet.top.fields.get(2).copied().unwrap_or_default();
        let keys: Vec<&str> = entries(dictionary).into_iter().map(|(key, _)| key).collect();
        return Err(document.error(dictionary, no_such_column("edges", name, &keys)));
    }
    let numbers = Numbers::in_table(None, reader.mark, sheet.top.separator);
    let (edges, weight_decimals) = links.finish(&ids, reader.weight_name(), numbers)?;
    if let Some(table) = &table {
        table.refuse_totals(&ids, &edges)?;
    }
    let columns =
        table.map_or(Columns::Whole { names: Vec::new(), values: Vec::new(), line: 1 }, Columns::Table);
    Draft { nodes: ids.names.len(), ids: Some(ids), edges, weight_decimals, columns }.finish(reader)
}

/// Finds the header, if the file and the options give it one.
fn open<'a>(reader: &Reader, document: &'a Document) -> Result<Sheet<'a>, Error> {
    let mut sheet = match (&reader.ends, reader.header) {
        (Some([one, other]), _) => Sheet::new(document, Some(&|top| top.has(one) && top.has(other)))?,
        (None, Some(false)) => Sheet::new(document, None)?,
        (None, _) => {
            let names_ends = |top: &Top<'_>| END_NAMES.iter().any(|ends| ends.iter().all(|end| top.has(end)));
            // Without a header the third field is a number, so `u,v,weight` can't be an edge.
            let names_weight =
                |top: &Top<'_>| top.names.len() > 2 && top.has(reader.weight_name()) && !top.has_number();
            Sheet::new(document, Some(&|top| names_ends(top) || names_weight(top)))?
        }
    };
    if sheet.header == Header::Absent && (reader.ends.is_some() || reader.header == Some(true)) {
        sheet.header = Header::Plain;
    }
    Ok(sheet)
}

/// Whether the first two ids are words, or the column numbers that pandas writes as a header.
fn could_be_header(ids: &Ids) -> bool {
    let first = [&*ids.names[0], &*ids.names[1]];
    // Nodes that are counted from 0 would go on with 2.
    let is_from_pandas = first == ["0", "1"] && !ids.numbers.contains_key("2");
    is_from_pandas || !first.into_iter().all(is_digits)
}

/// pandas writes a column of ids as floats once it has a gap, and leaves the other column alone.
fn refuse_two_spellings(document: &Document, floats: &[&str], ids: &Ids) -> Result<(), Error> {
    for field in floats {
        if let Some(whole) = bare(field).strip_suffix(".0").filter(|&whole| ids.numbers.contains_key(whole)) {
            let message =
                format!("ids are text, so `{whole}` and `{whole}.0` would be two nodes: write them alike");
            return Err(document.error(field, message));
        }
    }
    Ok(())
}

/// Which columns of an edge list hold what.
struct Layout<'a> {
    ends: [usize; 2],
    weight: Weight<'a>,
}

#[derive(PartialEq)]
enum Weight<'a> {
    None,
    Column(usize),
    /// Under this key of the Python dictionary in the third column, as networkx writes it.
    Entry(&'a str),
}

impl<'a> Layout<'a> {
    fn new(reader: &'a Reader, sheet: &Sheet<'_>) -> Result<Self, Error> {
        let first = sheet.top.fields[0];
        if first.starts_with('(') && !first.contains(')') && sheet.header == Header::Absent {
            return Err(sheet.error(
                "this id is a tuple that holds the separator: put ids in quotes, or tabs between them",
            ));
        } else if sheet.top.fields.len() == 1 {
            return Err(sheet.error(format!(
                "an edge needs two ends, with a tab, comma, semicolon or space between them: if this line is a \
                 title, start it with `# `, or {NAME_THE_ENDS}"
            )));
        } else if sheet.header == Header::Absent {
            return Self::by_position(reader, sheet);
        }
        let layout = Self::by_name(reader, sheet)?;
        let is_as_by_position = layout.ends == [0, 1]
            && match sheet.top.names.len() {
                2 => true,
                3 => layout.weight == Weight::Column(2),
                _ => false,
            };
        match sheet.header {
            _ if reader.ends.is_some() => Ok(layout),
            Header::BelowRow => Err(sheet.error(format!(
                "this could be a header under a title, or an edge: if it is a header, {NAME_THE_ENDS}, and if not, \
                 use `header(false)`"
            ))),
            Header::InComment if reader.header.is_none() && !is_as_by_position => Err(sheet.error(format!(
                "this comment could name the columns: {IF_HEADER}, and if not, `header(false)`"
            ))),
            _ => Ok(layout),
        }
    }

    fn by_position(reader: &'a Reader, sheet: &Sheet<'_>) -> Result<Self, Error> {
        let if_header = format!("if this line is a header, {NAME_THE_ENDS}");
        let weight = match (&sheet.top.fields[..], reader.required_weight()) {
            (["", ..], _) => return Err(sheet.error(format!("the id of a node is missing: {if_header}"))),
            ([_, _, data], _) if data.starts_with('{') => {
                if reader.is_weighted() {
                    Weight::Entry(reader.weight_name())
                } else {
                    Weight::None
                }
            }
            // An index before two names has this form too, so the check holds even if weights are ignored.
            ([_, _, weight], _) if bare(weight).starts_with(char::is_alphabetic) => {
                return Err(sheet
                    .document
                    .error(weight, format!("an edge's weight must be a number: {if_header}")));
            }
            ([_, _], None) => Weight::None,
            ([_, _, _], _) if !reader.is_weighted() => Weight::None,
            // networkx writes the attribute `weight` as a third column without a name.
            ([_, _, _], _) if reader.weight_name().eq_ignore_ascii_case("weight") => Weight::Column(2),
            (_, Some(name)) => {
                return Err(sheet.error(format!("no header names a column {}", quoted_name(name))));
            }
            _ => return Err(sheet.error(format!("an edge has two ends and at most a weight: {if_header}"))),
        };
        Ok(Self { ends: [0, 1], weight })
    }

    fn by_name(reader: &Reader, sheet: &Sheet<'_>) -> Result<Self, Error> {
        let require = |name: &str| {
            sheet.column(name)?.ok_or_else(|| sheet.error(no_such_column("edges", name, &sheet.top.names)))
        };
        let weight = match reader.required_weight() {
            Some(name) => Some(require(name)?),
            None => sheet.column("weight")?,
        };
        let ends = match &reader.ends {
            Some([one, other]) => [require(one)?, require(other)?],
            None => default_ends(sheet, weight)?,
        };
        if ends[0] == ends[1] {
            return Err(sheet.error("the two ends of an edge need two columns"));
        }
        let weight = match weight {
            Some(column) if reader.is_weighted() && !ends.contains(&column) => Weight::Column(column),
            Some(_) if reader.required_weight().is_some() => {
                return Err(sheet.error("the weight of an edge needs a column of its own"));
            }
            _ => Weight::None,
        };
        Ok(Self { ends, weight })
    }

    fn weight<'t>(&self, document: &Document, fields: &[&'t str]) -> Result<Option<&'t str>, Error> {
        match self.weight {
            Weight::None => Ok(None),
            Weight::Column(column) => Ok(Some(fields[column])),
            Weight::Entry(_) if !fields[2].starts_with('{') => {
                Err(document.error(fields[2], "expected a dictionary, as in the first row"))
            }
            Weight::Entry(name) => {
                let (keys, values): (Vec<_>, Vec<_>) = entries(fields[2]).into_iter().unzip();
                let entry = find_name(&keys, name).map_err(|message| document.error(fields[2], message))?;
                Ok(entry.map(|entry| values[entry]))
            }
        }
    }
}

/// The columns that have the usual names of ends, or else the only two besides the weight.
fn default_ends(sheet: &Sheet<'_>, weight: Option<usize>) -> Result<[usize; 2], Error> {
    let mut pairs = Vec::new();
    for [one, other] in END_NAMES {
        if let (Some(one), Some(other)) = (sheet.column(one)?, sheet.column(other)?) {
            pairs.push([one, other]);
        }
    }
    let names = &sheet.top.names;
    let others: Vec<usize> = (0..names.len()).filter(|&column| Some(column) != weight).collect();
    // These are the names that pandas, R and spreadsheets give to the numbers of rows.
    let is_index = |column: usize| matches!(&*names[column], "" | "Unnamed: 0" | "#");
    match (&pairs[..], &others[..]) {
        (&[ends], _) => Ok(ends),
        ([], &[one, other]) if !is_index(one) && !is_index(other) => Ok([one, other]),
        _ => Err(sheet.error(format!(
            "the header does not show which of {} are the ends, and which an index or other data: {NAME_THE_ENDS}",
            listed(names)
        ))),
    }
}

/// The keys and values of a Python dictionary, without quotes, and with `1.5` for `np.float64(1.5)`.
fn entries(dictionary: &str) -> Vec<(&str, &str)> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut symbols = dictionary.char_indices();
    while let Some((at, symbol)) = symbols.next() {
        match (quote, symbol) {
            (Some(_), '\\') => _ = symbols.next(),
            (Some(open), _) if symbol == open => quote = None,
            (None, '\'' | '"') => quote = Some(symbol),
            (None, ',' | '}') if depth == 1 => {
                parts.push(&dictionary[start..at]);
                start = at + 1;
            }
            (None, '{' | '[' | '(') => depth += 1,
            (None, '}' | ']' | ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let entries = parts.into_iter().filter_map(|part| part.split_once(": "));
    entries.map(|(key, value)| (key.trim_matches(['{', ' ', '\'']), python_value(value))).collect()
}

fn python_value(text: &str) -> &str {
    let call = text.strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
    call.map_or(text, |(_, argument)| argument).trim_matches('\'')
}
