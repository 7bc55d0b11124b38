//! Finds the map that the command line names, and tells a graph's file from a grid's.
//!
//! An edge list of numbers is a valid grid too, so every sign of a graph counts. Which line is the header, and which
//! columns are the ends, is left to the graph reader: it refuses a file in which it can't tell.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use equipart::Grid;
use equipart::grid::Reader;

use crate::failure::{Failure, bad_usage};
use crate::options::{Format, Options};

/// The file or the standard input that the argument names, unless it is a grid itself.
pub fn open(argument: &Path, stdin: impl Read + 'static) -> Result<Option<Box<dyn Read>>, Failure> {
    let text = argument.to_string_lossy();
    if argument == Path::new("-") {
        return Ok(Some(Box::new(stdin)));
    } else if (!argument.exists() || argument.is_dir()) && !looks_like_a_name(&text) {
        return Ok(None);
    }
    let file = if argument.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(argument) };
    match file {
        Ok(file) => Ok(Some(Box::new(file))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(bad_usage(format!("there is no file `{text}`")))
        }
        Err(error) => Err(bad_usage(format!("can't read `{text}`: {error}"))),
    }
}

/// Reads the grid that the argument is, or names.
pub fn read_grid(argument: &Path, reader: &Reader, stdin: impl Read + 'static) -> Result<Grid, Failure> {
    if let Some(input) = open(argument, stdin)? {
        return Ok(reader.read(input)?);
    }
    let text = argument.to_string_lossy();
    reader.read(text.as_bytes()).map_err(|error| {
        // In a run of one-digit cells, the plain parser can point at the very character.
        let is_a_run = text.chars().all(|symbol| symbol.is_alphanumeric() || "/#".contains(symbol));
        match text.parse::<Grid>() {
            Err(precise) if is_a_run => precise.into(),
            _ => error.into(),
        }
    })
}

/// Whether an argument is meant as a file's name. Grid text has no letters, but a lone one among digits is taken for
/// a typo, which the reader points at.
fn looks_like_a_name(text: &str) -> bool {
    let letters = text.chars().filter(|symbol| symbol.is_alphabetic()).count();
    letters > 1 || text.starts_with(char::is_alphabetic)
}

/// How much of a file is searched for a header. It may stand under a title and many comments.
const HEAD_BYTES: u64 = 1 << 16;

/// What may separate the fields of a header, besides spaces.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// How networkx, igraph, osmnx, libpysal, GIS programs and collections of graphs call an edge's ends.
/// Both names may have the same further text, before or after.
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
pub fn detect_format(
    options: &Options,
    mut input: Box<dyn Read>,
) -> Result<(Format, impl Read + use<>), Failure> {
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

/// Whether a line has two fields such as `from` and `to`, `src_zone` and `nbr_zone`, or `id_from` and `id_to`.
fn names_ends(text: &str) -> bool {
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    lines.iter().enumerate().any(|(at, line)| {
        let names = fields(line);
        let has_pair = |[one, other]: [&str; 2]| {
            let mut endings = names.iter().filter_map(|name| name.strip_prefix(one));
            let mut starts =
                names.iter().filter_map(|name| name.strip_suffix(one)).filter(|start| start.ends_with('_'));
            endings.any(|ending| names.iter().any(|name| name.strip_prefix(other) == Some(ending)))
                || starts.any(|start| names.iter().any(|name| name.strip_suffix(other) == Some(start)))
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
        line.split(SEPARATORS).map(|field| field.trim_matches(['"', '\'', ' '])).collect()
    } else {
        line.split_whitespace().map(|field| field.trim_matches(['"', '\''])).collect()
    }
}
