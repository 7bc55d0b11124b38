//! Tells a graph's file from a grid's.
//!
//! An edge list of numbers is a valid grid too, so every sign of a graph counts. Which line is the header, and which
//! columns are the ends, is left to the graph reader: it refuses a file in which it can't tell.

use std::ffi::OsStr;
use std::io::{self, Read};

use equipart::Error;

use crate::options::{Format, Options};

/// How much of a file is searched for a header. It may stand under a title and many comments.
const HEAD_BYTES: u64 = 1 << 16;

/// Those besides spaces.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// How networkx, igraph, osmnx, libpysal, GIS programs and collections of graphs start the names of an edge's ends.
const END_NAMES: [[&str; 2]; 12] = [
    ["source", "target"],
    ["source", "destination"],
    ["from", "to"],
    ["u", "v"],
    ["src", "dst"],
    ["src", "tgt"],
    ["src", "nbr"],
    ["focal", "neighbor"],
    ["focal", "neighbour"],
    ["origin", "destination"],
    ["node1", "node2"],
    ["node_1", "node_2"],
];

/// The format that the options, the file's name or its first lines show, and the whole file again.
pub fn detect(options: &Options, mut input: Box<dyn Read>) -> Result<(Format, impl Read + use<>), Error> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let text = encoding_rs::UTF_8.decode(&head).0.to_lowercase();
    let lowercase = |part: Option<&OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = lowercase(options.map.file_stem());
    let last_word = stem.rsplit(|symbol: char| !symbol.is_alphanumeric()).next();
    // An edge list may start with a brace too, if its ids are GUIDs.
    let is_json =
        text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    let format = options.format.unwrap_or_else(|| match &*lowercase(options.map.extension()) {
        "graph" | "mgraph" | "metis" => Format::Metis,
        "edgelist" | "edges" | "el" | "gwt" => Format::Edges,
        "json" if text.trim_start().starts_with('{') => Format::Networkx,
        _ if is_json => Format::Networkx,
        "" | "csv" | "tsv" | "txt" if matches!(last_word, Some("edges" | "edgelist")) => Format::Edges,
        _ if options.graph_flag().is_some() || names_ends(&text) => Format::Edges,
        _ => Format::Grid,
    });
    Ok((format, io::Cursor::new(head).chain(input)))
}

/// Whether a line has two fields such as `from` and `to`, or `src_zone` and `nbr_zone`.
fn names_ends(text: &str) -> bool {
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    lines.iter().enumerate().any(|(at, line)| {
        let names = fields(line);
        let has_pair = |[one, other]: [&str; 2]| {
            let mut endings = names.iter().filter_map(|name| name.strip_prefix(one));
            endings.any(|ending| names.iter().any(|name| name.strip_prefix(other) == Some(ending)))
        };
        // A title such as "Rain from May to June" has other columns than the next line. An index may have no name.
        let fits = |next: &&str| [names.len(), names.len() + 1].contains(&fields(next).len());
        END_NAMES.into_iter().any(has_pair)
            && (line.contains(SEPARATORS) || lines.get(at + 1).is_none_or(fits))
    })
}

fn fields(line: &str) -> Vec<&str> {
    let line = line.trim_start_matches(['#', '%', ' ']);
    if line.contains(SEPARATORS) {
        line.split(SEPARATORS).map(|field| field.trim_matches(['"', ' '])).collect()
    } else {
        line.split_whitespace().map(|field| field.trim_matches('"')).collect()
    }
}
