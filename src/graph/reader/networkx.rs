//! The JSON of networkx's `adjacency_data` and `node_link_data`.
//!
//! It is parsed one level at a time into slices of the text, so that every value keeps its place and its digits.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::value::RawValue;

use super::dataset::{Columns, Dataset, Draft};
use super::document::{Document, find_name, listed, no_such_column};
use super::links::Links;
use super::options::Reader;
use super::table::{Ids, Index, Table};
use crate::Error;
use crate::input::{DecimalMark, Numbers, Separator};
use crate::text::{counted, quoted_name};

pub(super) fn read(reader: &Reader, input: &mut dyn Read) -> Result<Dataset, Error> {
    let mut document = Document::read(input, "")?;
    document.text = without_python_floats(&document.text);
    document.is_json = true;
    let mark = Some(DecimalMark::Point);
    let mut table = Table { document, index: Index::default(), ids: 0, separator: Separator::Comma, mark };

    let document = &table.document;
    let top = Object::new(document, document.text.trim())?;
    let nodes = top.require("nodes")?;
    let mut index = Index::default();
    for node in list(document, nodes)? {
        let node = Object::new(document, node)?;
        node.require("id")?;
        index.add_node(document, node.text)?;
        for (name, field) in node.in_order() {
            let column = index.column(name);
            index.set(document, column, field);
        }
    }
    if index.names.is_empty() {
        return Err(document.error(nodes, "the graph has no nodes"));
    }
    table.ids = index.column("id");
    table.index = index;

    let ids = table.names(table.ids)?;
    let links = links(reader, &top, &ids)?;
    let (edges, weight_decimals) = links.finish(&ids, reader.weight_name(), Numbers::new(None, mark))?;
    let columns = Columns::Table(table);
    Draft { nodes: ids.names.len(), ids: Some(ids), edges, weight_decimals, columns }.finish(reader)
}

fn links<'a>(reader: &Reader, top: &Object<'a>, ids: &Ids) -> Result<Links<'a>, Error> {
    let document = top.document;
    let mut links = Links::new(document, reader.add_parallel || top.get("multigraph") == Some("true"));
    let end = |edge: &Object<'a>, key| {
        let field = edge.require(key)?;
        let id = document.id(field)?;
        let node = ids.numbers.get(&*id).copied();
        node.ok_or_else(|| document.error(field, format!("no node has the id {}", quoted_name(&id))))
    };
    let weight =
        |edge: &Object<'a>| if reader.is_weighted() { edge.find(reader.weight_name()) } else { Ok(None) };
    let mut last_edge = None;
    match ["adjacency", "links", "edges"].map(|key| top.get(key)) {
        [Some(adjacency), None, None] => {
            let lists = list(document, adjacency)?;
            if lists.len() != ids.names.len() {
                let lists = counted(lists.len() as u64, "list");
                let nodes = counted(ids.names.len() as u64, "node");
                return Err(document.error(adjacency, format!("`adjacency` has {lists} for {nodes}")));
            }
            links.is_mirrored = top.get("directed") != Some("true");
            for (neighbours, node) in lists.into_iter().zip(0..) {
                for edge in list(document, neighbours)? {
                    let edge = Object::new(document, edge)?;
                    links.add([node, end(&edge, "id")?], weight(&edge)?)?;
                    last_edge = Some(edge);
                }
            }
        }
        [None, Some(edges), None] | [None, None, Some(edges)] => {
            for edge in list(document, edges)? {
                let edge = Object::new(document, edge)?;
                links.add([end(&edge, "source")?, end(&edge, "target")?], weight(&edge)?)?;
                last_edge = Some(edge);
            }
        }
        _ => {
            let found = listed(&top.keys());
            let message = format!("expected just one of `adjacency`, `links` and `edges`, but found {found}");
            return Err(document.error(top.text, message));
        }
    }
    // An edge without the attribute weighs 1, but a name that no edge has is a slip.
    if let (Some(name), Some(edge)) = (reader.required_weight(), last_edge)
        && links.lacks_weights()
    {
        return Err(document.error(edge.text, no_such_column("edges", name, &edge.keys())));
    }
    Ok(links)
}

struct Object<'a> {
    document: &'a Document,
    text: &'a str,
    entries: BTreeMap<String, &'a RawValue>,
}

impl<'a> Object<'a> {
    fn new(document: &'a Document, text: &'a str) -> Result<Self, Error> {
        if !text.starts_with('{') {
            return Err(document.error(&text[..0], "expected a JSON object"));
        }
        let entries = serde_json::from_str(text).map_err(|error| syntax_error(document, text, &error))?;
        Ok(Self { document, text, entries })
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.entries.get(key).map(|value| value.get())
    }

    /// An attribute that the user has named, in any letter case.
    fn find(&self, name: &str) -> Result<Option<&'a str>, Error> {
        let keys = self.keys();
        let found = find_name(&keys, name).map_err(|message| self.document.error(self.text, message))?;
        Ok(found.and_then(|at| self.get(keys[at])))
    }

    fn require(&self, key: &str) -> Result<&'a str, Error> {
        self.get(key).ok_or_else(|| {
            let message = format!("this object needs `{key}`, but has {}", listed(&self.keys()));
            self.document.error(&self.text[..0], message)
        })
    }

    fn keys(&self) -> Vec<&str> {
        self.entries.keys().map(String::as_str).collect()
    }

    fn in_order(&self) -> Vec<(&str, &'a str)> {
        let mut entries: Vec<_> =
            self.entries.iter().map(|(key, value)| (key.as_str(), value.get())).collect();
        entries.sort_by_key(|entry| self.document.offset(entry.1));
        entries
    }
}

fn list<'a>(document: &Document, text: &'a str) -> Result<Vec<&'a str>, Error> {
    let items: Vec<&RawValue> =
        serde_json::from_str(text).map_err(|_| document.error(&text[..0], "expected a JSON list"))?;
    Ok(items.into_iter().map(RawValue::get).collect())
}

/// `serde_json` counts bytes from the start of `text`, where an [`Error`] counts characters in the file.
fn syntax_error(document: &Document, text: &str, error: &serde_json::Error) -> Error {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
    let before = (0..error.column()).rev().find_map(|at| line.get(at..)).unwrap_or(line);
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0);
    document.error(&before[..0], format!("this is not valid JSON: {message}"))
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. Each becomes an empty string, padded to keep all places.
fn without_python_floats(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    let mut at = 0;
    let mut is_in_string = false;
    while let Some(&byte) = text.as_bytes().get(at) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => at += 1,
            b'N' | b'I' | b'-' if !is_in_string => {
                let words = ["NaN", "Infinity", "-Infinity"];
                if let Some(word) = words.into_iter().find(|word| text[at..].starts_with(word)) {
                    result.extend([&text[copied..at], &"\"\"       "[..word.len()]]);
                    copied = at + word.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    result + &text[copied..]
}
