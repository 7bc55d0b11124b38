//! One edge a line, and perhaps a table of nodes.

use std::io::Read;

use super::columns::Columns;
use super::dataset::{Dataset, Draft};
use super::document::{Document, bare, no_such_column};
use super::doubts::{is_unnamed, refuse_index, refuse_totals};
use super::links::Links;
use super::options::Reader;
use super::sheet::Sheet;
use super::table::{Ids, Index, Table};
use crate::Error;
use crate::input::{Numbers, Separator, is_digits};
use crate::text::quoted_name;

const IF_HEADER: &str = "if this line is a header, use `header(true)`";

pub(super) fn read(
    reader: &Reader,
    edges: &mut dyn Read,
    nodes: Option<&mut dyn Read>,
) -> Result<Dataset, Error> {
    let table = nodes.map(|nodes| node_table(reader, nodes)).transpose()?;
    let mut ids = table.as_ref().map_or_else(|| Ok(Ids::default()), |table| table.names(table.ids))?;
    let document = &Document::read(edges, "")?;
    let sheet = Sheet::new(document)?;
    let layout = Layout::new(reader, document, &sheet)?;
    let may_have_header = reader.header.is_none() && !layout.has_header;

    let (mut links, mut rows, mut is_first_row_apart) = (Links::default(), 0, true);
    // The first mention of each id such as `2.0`.
    let mut floats = Vec::new();
    // CSV has no comments, so there a row such as `#N/A,b` may be an edge.
    let is_csv = layout.has_header || matches!(sheet.separator, Separator::Comma | Separator::Semicolon);
    sheet.for_each(layout.has_header, is_csv, &mut |fields| {
        let mut ends = [0; 2];
        for (end, field) in ends.iter_mut().zip(layout.ends.map(|column| fields[column])) {
            let id = document.id(field)?;
            if field.starts_with(['#', '%']) {
                let message = "this could be an id or start a comment: put an id in quotes everywhere, and a \
                               space after the mark of a comment";
                return Err(document.error(field, message));
            }
            *end = if table.is_none() {
                if id.strip_suffix(".0").is_some_and(is_digits) && !ids.numbers.contains_key(&*id) {
                    floats.push(field);
                }
                ids.add(&id)?
            } else {
                *ids.numbers.get(&*id).ok_or_else(|| {
                    let hint =
                        if may_have_header && rows == 0 { format!(": {IF_HEADER}") } else { String::new() };
                    document.error(field, format!("the table of nodes has no id {}{hint}", quoted_name(&id)))
                })?
            };
        }
        is_first_row_apart &= if rows == 0 { ends[0] != ends[1] } else { ends[0].min(ends[1]) > 1 };
        rows += 1;
        links.add(ends, layout.weight(document, fields)?)
    })?;

    let is_word = |field: &&str| !is_digits(bare(field));
    if may_have_header
        && table.is_none()
        && rows > 1
        && is_first_row_apart
        && sheet.top[..2].iter().all(is_word)
    {
        let message = format!("no other edge has either of these ends: {IF_HEADER}, or else `header(false)`");
        return Err(document.error(sheet.top[0], message));
    } else if ids.names.is_empty() {
        return Err(document.error_at_end("the file has no edges"));
    }
    for field in floats {
        if let Some(whole) = bare(field).strip_suffix(".0").filter(|&whole| ids.numbers.contains_key(whole)) {
            let message =
                format!("ids are text, so `{whole}` and `{whole}.0` would be two nodes: write them alike");
            return Err(document.error(field, message));
        }
    }
    let numbers = Numbers::in_table(None, reader.mark, sheet.separator);
    let what = reader.edge_weight.as_deref().unwrap_or("weight");
    let (edges, weight_decimals) = links.finish(document, &ids, what, numbers)?;
    if let Some(table) = &table {
        refuse_index(table, &ids, &edges, reader.value.as_deref())?;
        refuse_totals(table, &ids, &edges)?;
    }
    let columns =
        table.map_or(Columns::Whole { names: Vec::new(), values: Vec::new(), line: 1 }, Columns::Table);
    Draft { nodes: ids.names.len(), ids: Some(ids), edges, weight_decimals, columns }.finish(reader)
}

fn node_table(reader: &Reader, input: &mut dyn Read) -> Result<Table, Error> {
    let document = Document::read(input, "in the table of nodes, ")?;
    let (sheet, mut index, mut is_empty) = (Sheet::new(&document)?, Index::default(), true);
    for name in &sheet.top {
        index.add_column(&document.unescaped(name));
    }
    sheet.for_each(true, true, &mut |fields| {
        is_empty = false;
        index.add_node(&document, fields[0])?;
        fields.iter().enumerate().for_each(|(column, field)| index.set(&document, column, field));
        Ok(())
    })?;
    if is_empty {
        return Err(document.error_at_end("no node follows the header"));
    }
    Ok(Table { separator: sheet.separator, document, index, ids: 0, mark: reader.mark })
}

/// Which columns of an edge list hold what.
struct Layout<'a> {
    has_header: bool,
    ends: [usize; 2],
    weight: Weight<'a>,
}

enum Weight<'a> {
    None,
    Column(usize),
    /// Under this key of the Python dictionary in the third column, as networkx writes it.
    Entry(&'a str),
}

impl<'a> Layout<'a> {
    fn new(reader: &'a Reader, document: &Document, sheet: &Sheet<'_>) -> Result<Self, Error> {
        let pair = |[one, other]: [&str; 2]| Some([sheet.column(one)?, sheet.column(other)?]);
        let named_ends = pair(["source", "target"]).or_else(|| pair(["from", "to"]));
        let has_header = reader.header.unwrap_or(named_ends.is_some());
        let refuse = |message: &str| Err(document.error(sheet.top[0], message));
        if sheet.top[0].starts_with('(') && !sheet.top[0].contains(')') {
            return refuse(
                "this id is a tuple that holds the separator: put ids in quotes, or tabs between them",
            );
        } else if has_header && named_ends.is_none() && is_unnamed(sheet.top[0]) {
            return refuse(
                "the first column has no name, so it may be an index: delete it, or call the ends `source` and \
                 `target`",
            );
        }
        let weight = match (&sheet.top[..], reader.edge_weight.as_deref()) {
            ([_], _) => {
                return refuse("an edge needs two ends, with a tab, comma, semicolon or space between them");
            }
            (_, None) if has_header => Weight::None,
            (top, Some(name)) if has_header => {
                let names: Vec<String> = top.iter().map(|field| document.unescaped(field).into()).collect();
                match names.iter().position(|known| known == name) {
                    Some(column) if names[column + 1..].contains(&names[column]) => {
                        return refuse(&format!("two columns are called {}", quoted_name(name)));
                    }
                    Some(column) => Weight::Column(column),
                    None => return refuse(&no_such_column("edges", name, &names)),
                }
            }
            ([_, _, data], name) if data.starts_with('{') => name.map_or(Weight::None, Weight::Entry),
            (_, Some(name)) => {
                return refuse(&format!("no header names a column {}: {IF_HEADER}", quoted_name(name)));
            }
            ([_, _], None) => Weight::None,
            ([_, _, weight], None) if bare(weight).starts_with(char::is_alphabetic) => {
                return Err(document.error(weight, format!("an edge's weight must be a number: {IF_HEADER}")));
            }
            ([_, _, _], None) => Weight::Column(2),
            _ => return refuse(&format!("an edge has two ends and at most a weight: {IF_HEADER}")),
        };
        Ok(Self { has_header, ends: named_ends.filter(|_| has_header).unwrap_or([0, 1]), weight })
    }

    fn weight<'t>(&self, document: &Document, fields: &[&'t str]) -> Result<Option<&'t str>, Error> {
        match self.weight {
            Weight::None => Ok(None),
            Weight::Column(column) => Ok(Some(fields[column])),
            Weight::Entry(name) => {
                let entries =
                    fields[2].trim_matches(['{', '}']).split(", ").filter_map(|entry| entry.split_once(": "));
                let entries = entries.map(|(key, value)| (key.trim_matches('\''), value.trim_matches('\'')));
                entries.clone().find(|entry| entry.0 == name).map(|entry| Some(entry.1)).ok_or_else(|| {
                    let known: Vec<String> = entries.map(|entry| entry.0.to_owned()).collect();
                    document.error(fields[2], no_such_column("edges", name, &known))
                })
            }
        }
    }
}
