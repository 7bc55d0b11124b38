//! The JSON of networkx's `adjacency_data` and `node_link_data`.
//!
//! It is parsed one level at a time into slices of the text, so that every value keeps its place and its digits.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::Reader;
use super::dataset::{Attributes, Columns, Dataset, Draft, NodeTable};
use super::edge_list::Mentions;
use crate::Error;
use crate::graph::{NameTable, Names};
use crate::input::Separator;
use crate::input::number::{DecimalMark, NumberOptions, Numbers};
use crate::input::table::{Document, find_name, listed, no_such_column};
use crate::text::{counted, quoted_name};

impl Reader {
    /// Reads the JSON of networkx's `adjacency_data` or `node_link_data`. It needs the feature `json`.
    ///
    /// ```
    /// let file = r#"{"nodes": [{"id": "a", "people": 40}, {"id": "b", "people": "25"}],
    ///                "edges": [{"source": "a", "target": "b"}]}"#;
    /// let graph = equipart::graph::Reader::new().value("people").networkx(file.as_bytes())?.into_graph();
    /// assert_eq!((graph.total(), graph.edge_count()), (65, 1));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Io`], [`Error::GraphTooLarge`], or [`Error::Text`] with the place of the fault.
    pub fn networkx(&self, mut input: impl Read) -> Result<Dataset, Error> {
        read(self, &mut input)
    }
}

fn read(reader: &Reader, input: &mut dyn Read) -> Result<Dataset, Error> {
    let mut document = Document::read(input, "")?;
    document.text = without_python_floats(&document.text);
    document.unescape = unescape_json;
    let options = NumberOptions { mark: Some(DecimalMark::Point), ..reader.numbers };
    let mut table = NodeTable {
        document,
        attributes: Attributes::default(),
        ids: 0,
        separator: Separator::Comma,
        options,
    };

    let document = &table.document;
    let top = Object::new(document, document.text.trim())?;
    let nodes = top.require("nodes")?;
    let mut columns = FxHashMap::default();
    for node in list(document, nodes)? {
        let node = Object::new(document, node)?;
        node.require("id")?;
        let mut fields = Vec::new();
        for (name, field) in node.in_order() {
            if !columns.contains_key(name) {
                columns.insert(name.to_owned(), table.attributes.add_column(name));
            }
            fields.push((columns[name], field));
        }
        table.attributes.add_node(document, node.text, fields)?;
    }
    table.ids = *columns.get("id").ok_or_else(|| document.error(nodes, "the graph has no nodes"))?;

    let ids = table.names(table.ids)?;
    let (edges, weight_decimals) =
        read_edges(reader, &top, &ids)?.finish(&ids, reader.weight_name(), Numbers::new(options))?;
    let columns = Columns::Text(table);
    Draft { nodes: ids.len(), names: Names::Listed(ids), edges, weight_decimals, columns }.finish(reader)
}

/// A JSON value as the text of a node's id or name: without quotes and escapes, and empty for `null`.
fn unescape_json(value: &str) -> Cow<'_, str> {
    let inside = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
    match value {
        "null" => "".into(),
        // A node's id may be a Python tuple, written as a JSON list. Its indentation varies within a file, so that is removed.
        _ if value.starts_with(['[', '{']) => value.lines().map(str::trim).collect::<String>().into(),
        _ if value.contains('\\') => serde_json::from_str(value).map_or(inside.into(), Cow::Owned),
        _ => inside.into(),
    }
}

fn read_edges<'a>(reader: &Reader, top: &Object<'a>, ids: &NameTable) -> Result<Mentions<'a>, Error> {
    let document = top.document;
    let mut mentions = Mentions::new(document, reader.add_parallel || top.get("multigraph") == Some("true"));
    let end = |edge: &Object<'a>, key| {
        let field = edge.require(key)?;
        let id = document.id(field)?;
        let node = ids.node(&id);
        node.ok_or_else(|| document.error(field, format!("no node has the id {}", quoted_name(&id))))
    };
    let weight =
        |edge: &Object<'a>| if reader.is_weighted() { edge.find(reader.weight_name()) } else { Ok(None) };
    let mut last_edge = None;
    match ["adjacency", "links", "edges"].map(|key| top.get(key)) {
        [Some(adjacency), None, None] => {
            let lists = list(document, adjacency)?;
            if lists.len() != ids.len() {
                let lists = counted(lists.len() as u64, "list");
                let nodes = counted(ids.len() as u64, "node");
                return Err(document.error(adjacency, format!("`adjacency` has {lists} for {nodes}")));
            }
            mentions.is_mirrored = top.get("directed") != Some("true");
            for (neighbours, node) in lists.into_iter().zip(0..) {
                for edge in list(document, neighbours)? {
                    let edge = Object::new(document, edge)?;
                    mentions.add([node, end(&edge, "id")?], weight(&edge)?)?;
                    last_edge = Some(edge);
                }
            }
        }
        [None, Some(edges), None] | [None, None, Some(edges)] => {
            for edge in list(document, edges)? {
                let edge = Object::new(document, edge)?;
                mentions.add([end(&edge, "source")?, end(&edge, "target")?], weight(&edge)?)?;
                last_edge = Some(edge);
            }
        }
        _ => {
            let found = listed(&top.keys());
            let message = format!("expected just one of `adjacency`, `links` and `edges`, but found {found}");
            return Err(document.error(top.text, message));
        }
    }
    // An edge without the weight attribute weighs 1. But if no edge has the attribute that the user named, the name
    // must be a mistake.
    if let (Some(name), Some(edge)) = (reader.required_weight(), last_edge)
        && mentions.lack_weights()
    {
        return Err(document.error(edge.text, no_such_column("edges", name, &edge.keys())));
    }
    Ok(mentions)
}

/// A JSON object whose values are still text.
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

    /// The value of the key `name`, which comes from the user and so may be in any letter case.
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

    /// The keys and values in the order of the file.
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

/// The error for `text` that is no JSON. `serde_json` counts bytes from the start of `text`, where an [`Error`]
/// counts characters in the file.
fn syntax_error(document: &Document, text: &str, error: &serde_json::Error) -> Error {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
    let before = (0..error.column()).rev().find_map(|at| line.get(at..)).unwrap_or(line);
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0);
    document.error(&before[..0], format!("this is not valid JSON: {message}"))
}

/// Replaces `NaN` and `Infinity`, which Python writes and JSON lacks, by empty strings. They are padded to the same
/// length, so that every error keeps its place.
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
