//! The attributes of nodes, kept as text until they are asked for.

use std::io::Read;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::document::{Document, bare, listed, no_such_column};
use super::options::Reader;
use super::sheet::{Header, Sheet, Top, is_number};
use crate::Error;
use crate::graph::{Edges, Graph};
use crate::input::{DecimalMark, Numbers, Separator, is_one_of};
use crate::text::quoted_name;

/// With fewer rows, that the last is the sum of the others is often chance.
const MIN_ROWS_WITH_TOTALS: usize = 4;

/// Which part of a document holds each attribute of each node. Only what is there takes memory, since in
/// JSON each node may have attributes of its own.
#[derive(Clone, Default)]
pub(super) struct Index {
    pub names: Vec<String>,
    #[cfg(feature = "json")]
    numbers: FxHashMap<String, usize>,
    /// By column: nodes, ascending, and their fields.
    fields: Vec<Vec<(u32, Range<u32>)>>,
    /// Where each node starts.
    starts: Vec<u32>,
}

impl Index {
    /// The column of this name, which is added if it is new.
    #[cfg(feature = "json")]
    pub fn column(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| self.add_column(name))
    }

    /// Adds a column, even if another has its name.
    pub fn add_column(&mut self, name: &str) -> usize {
        #[cfg(feature = "json")]
        self.numbers.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.fields.push(Vec::new());
        self.names.len() - 1
    }

    pub fn add_node(&mut self, document: &Document, start: &str) -> Result<(), Error> {
        if self.starts.len() == Graph::MAX_NODES {
            return Err(Error::GraphTooLarge);
        }
        self.starts.push(document.offset(start) as u32);
        Ok(())
    }

    /// Gives the last node an attribute.
    pub fn set(&mut self, document: &Document, column: usize, field: &str) {
        let start = document.offset(field) as u32;
        self.fields[column].push((self.starts.len() as u32 - 1, start..start + field.len() as u32));
    }
}

#[derive(Clone)]
pub(super) struct Table {
    pub document: Document,
    pub index: Index,
    /// The column of the ids.
    pub ids: usize,
    pub separator: Separator,
    pub mark: Option<DecimalMark>,
}

impl Table {
    /// Reads a table with a header, and a line for each node.
    pub fn read(reader: &Reader, input: &mut dyn Read) -> Result<Self, Error> {
        let document = Document::read(input, "in the table of nodes, ")?;
        let is_header = |top: &Top<'_>| match &reader.id {
            Some(id) => top.has(id),
            None => ["id", "node"].into_iter().chain(reader.node_columns()).any(|name| top.has(name)),
        };
        let mut sheet = Sheet::new(&document, Some(&is_header))?;
        if sheet.header == Header::Absent {
            sheet.header = Header::Plain;
        }
        let ids = id_column(reader, &sheet)?;
        let mut index = Index::default();
        for name in &sheet.top.names {
            index.add_column(name);
        }
        sheet.for_each(true, &mut |fields| {
            index.add_node(&document, fields[0])?;
            for (column, field) in fields.iter().enumerate() {
                index.set(&document, column, field);
            }
            Ok(())
        })?;
        if index.starts.is_empty() {
            return Err(document.error_at_end("no node follows the header"));
        }
        Ok(Self { separator: sheet.top.separator, document, index, ids, mark: reader.mark })
    }

    /// An error at the first node.
    pub fn error(&self, message: String) -> Error {
        self.error_at_node(0, message)
    }

    fn error_at_node(&self, node: usize, message: String) -> Error {
        let start = self.index.starts.get(node).map_or(0, |&start| start as usize);
        self.document.error(&self.document.text[start..start], message)
    }

    fn present(&self, column: usize) -> impl Iterator<Item = &str> {
        let fields = self.index.fields[column].iter();
        fields.map(|(_, at)| &self.document.text[at.start as usize..at.end as usize])
    }

    /// A field for each node.
    pub fn fields(&self, column: usize) -> Result<Vec<&str>, Error> {
        let fields = &self.index.fields[column];
        let is_absent = |&node: &usize| fields.get(node).is_none_or(|field| field.0 as usize != node);
        if let Some(node) = (0..self.index.starts.len()).find(is_absent) {
            let name = quoted_name(&self.index.names[column]);
            return Err(self.error_at_node(node, format!("this node has no attribute {name}")));
        }
        Ok(self.present(column).collect())
    }

    pub fn has_numbers(&self, column: usize) -> bool {
        self.present(column).any(is_number)
    }

    /// The column's numbers show the decimal mark, if any of them can.
    fn numbers(&self, column: usize, decimals: Option<u32>) -> Numbers {
        let mut numbers = Numbers::in_table(decimals, self.mark, self.separator);
        self.present(column).for_each(|field| numbers.learn(bare(field)));
        numbers
    }

    /// The column in units of 10^-`decimals`, and whether that rounded a value.
    pub fn whole(&self, column: usize, decimals: Option<u32>) -> Result<(Vec<u32>, bool), Error> {
        let document = &self.document;
        let name = &self.index.names[column];
        let mut numbers = self.numbers(column, decimals);
        let mut values = Vec::new();
        for field in self.fields(column)? {
            let number = document.number(field, name, &mut numbers)?;
            if number.negative {
                return Err(document.error(field, format!("a value of {} is negative", quoted_name(name))));
            }
            let value = numbers.scale(document.line(), bare(field), number);
            values.push(value.map_err(|message| document.error(field, message))?);
        }
        let is_rounded = numbers.finish(values.iter().copied().map(u64::from).sum());
        Ok((values, is_rounded.map_err(|error| document.labelled(error))?))
    }

    pub fn floats(&self, column: usize) -> Result<Vec<f64>, Error> {
        let name = &self.index.names[column];
        let mut numbers = self.numbers(column, None);
        let mut floats = Vec::new();
        for field in self.fields(column)? {
            floats.push(self.document.float(field, name, &mut numbers)?);
        }
        Ok(floats)
    }

    /// The column as names, of which no two are the same, and the node of each.
    pub fn names(&self, column: usize) -> Result<Ids, Error> {
        let mut ids = Ids::default();
        for (node, field) in self.fields(column)?.into_iter().enumerate() {
            let name = self.document.id(field)?;
            if ids.add(&name)? as usize != node {
                let message = format!("an earlier node is also called {}", quoted_name(&name));
                return Err(self.document.error(field, message));
            }
        }
        Ok(ids)
    }

    /// A spreadsheet's row of totals would pass for an island that doubles the sum.
    pub fn refuse_totals(&self, ids: &Ids, edges: &Edges) -> Result<(), Error> {
        let nodes = ids.names.len();
        let is_island = |node: usize| edges.of(node).is_empty();
        let refuse = |node: usize, advice: &str| {
            let name = quoted_name(&ids.names[node]);
            Err(self
                .error_at_node(node, format!("{name} has no edges and looks like a row of totals: {advice}")))
        };
        let is_called_so =
            |node: usize| is_one_of(&ids.names[node], &["total", "totals", "grand total", "sum"]);
        if let Some(node) = (0..nodes).find(|&node| is_island(node) && is_called_so(node)) {
            return refuse(node, "delete or rename it");
        }
        let is_odd_one_out = is_island(nodes - 1) && !edges.is_empty();
        if nodes >= MIN_ROWS_WITH_TOTALS && is_odd_one_out && self.ends_with_sums() {
            return refuse(nodes - 1, "delete it, or move it up if it is a node");
        }
        Ok(())
    }

    /// Whether the last row has the sum of each column of numbers but an index, and one sum is not zero.
    fn ends_with_sums(&self) -> bool {
        let mut has_sum = false;
        for column in (0..self.index.names.len()).filter(|&column| column != self.ids) {
            let Ok(mut numbers) = self.floats(column) else { continue };
            if numbers.windows(2).all(|pair| (pair[1] - pair[0] - 1.0).abs() < f64::EPSILON) {
                continue;
            }
            let last = numbers.pop().unwrap_or_default();
            // A spreadsheet adds up more digits than it shows.
            let slack =
                if numbers.iter().all(|number| number.fract() == 0.0) { 0.0 } else { last.abs() * 1e-3 };
            if (numbers.iter().sum::<f64>() - last).abs() > slack {
                return false;
            }
            has_sum |= last != 0.0;
        }
        has_sum
    }
}

/// The column that is named as that of the ids, or else the only one that has no other use.
fn id_column(reader: &Reader, sheet: &Sheet<'_>) -> Result<usize, Error> {
    let names = &sheet.top.names;
    let require = |name| sheet.column(name)?.ok_or_else(|| sheet.error(no_such_column("nodes", name, names)));
    if let Some(name) = &reader.id {
        return require(name);
    }
    if sheet.header != Header::Plain {
        return Err(sheet.error(
            "it is not clear whether this line is the header: name the column of the ids with `id(name)`",
        ));
    }
    let mut candidates: Vec<usize> = sheet.column("id")?.into_iter().chain(sheet.column("node")?).collect();
    if candidates.is_empty() {
        let used = reader.node_columns().map(require).collect::<Result<Vec<_>, _>>()?;
        candidates.extend((0..names.len()).filter(|column| !used.contains(column)));
    }
    // The names may be the ids too.
    if let (Some(name), []) = (&reader.name, &candidates[..]) {
        candidates.push(require(name)?);
    }
    match candidates[..] {
        [column] => Ok(column),
        _ => Err(sheet.error(format!(
            "the header does not show which of {} has the ids: name that column with `id(name)`",
            listed(names)
        ))),
    }
}

/// Numbers names in the order in which they come.
#[derive(Default)]
pub(super) struct Ids {
    pub names: Vec<Box<str>>,
    pub numbers: FxHashMap<Box<str>, u32>,
}

impl Ids {
    pub fn add(&mut self, name: &str) -> Result<u32, Error> {
        if let Some(&node) = self.numbers.get(name) {
            return Ok(node);
        } else if self.names.len() == Graph::MAX_NODES {
            return Err(Error::GraphTooLarge);
        }
        self.numbers.insert(name.into(), self.names.len() as u32);
        self.names.push(name.into());
        Ok(self.names.len() as u32 - 1)
    }
}
