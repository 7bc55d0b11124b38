//! A ladder on disk: `index.tsv`, and for each of its lines `NAME.txt`, with rows of
//! space-separated values.

use std::fmt::{Display, Write};
use std::fs;
use std::path::{Path, PathBuf};

use equipart::Grid;
use itertools::Itertools;

use super::instance::{Answer, Instance};
use crate::Fallible;

const INDEX: &str = "index.tsv";
const HEADER: &str = "name\ttier\tk\texpect";
/// The index's word for an answer that is not known.
pub const OPEN: &str = "open";

pub fn write(dir: &Path, instances: &[Instance]) -> Fallible<()> {
    fs::create_dir_all(dir).map_err(|error| at(dir, error))?;
    let mut index = format!("{HEADER}\n");
    for instance @ Instance { name, tier, k, known, .. } in instances {
        let grid = instance.grid()?;
        let mut text = String::new();
        for row in 0..grid.rows() {
            writeln!(text, "{}", (0..grid.cols()).filter_map(|col| grid.get((row, col))).format(" "))?;
        }
        write_file(&grid_path(dir, name), &text)?;
        let expect = if *known == Answer::Undecided { OPEN.to_owned() } else { known.to_string() };
        writeln!(index, "{name}\t{tier}\t{k}\t{expect}")?;
    }
    write_file(&dir.join(INDEX), &index)
}

pub fn write_file(path: &Path, text: &str) -> Fallible<()> {
    Ok(fs::write(path, text).map_err(|error| at(path, error))?)
}

pub fn read_index(dir: &Path) -> Fallible<Vec<Instance>> {
    let path = &dir.join(INDEX);
    let text = fs::read_to_string(path).map_err(|error| at(path, error))?;
    if text.lines().next() != Some(HEADER) {
        return Err(at(path, format!("line 1: expected {HEADER:?}")).into());
    }
    parse_lines(path, text.lines().zip(1..).skip(1), |line| {
        let (name, tier, k, expect) = line.split('\t').collect_tuple().ok_or("expected four columns")?;
        let file = grid_path(dir, name);
        Ok(Instance {
            name: name.to_owned(),
            tier: tier.to_owned(),
            k: k.parse().map_err(|error| format!("k: {error}"))?,
            known: expect.parse()?,
            source: Box::new(move || read_grid(&file)),
        })
    })
}

/// Reads as the peers do. The library's own parser would take a column of numbers as rows of digits.
fn read_grid(path: &Path) -> Fallible<Grid> {
    let text = fs::read_to_string(path).map_err(|error| at(path, error))?;
    let rows: Vec<Vec<u32>> = parse_lines(path, text.lines().zip(1..), |line| {
        Ok(line.split_whitespace().map(str::parse).try_collect()?)
    })?;
    Ok(Grid::from_rows(rows).map_err(|error| at(path, error))?)
}

/// Parses the numbered lines that are not blank.
fn parse_lines<'a, T>(
    path: &Path,
    lines: impl Iterator<Item = (&'a str, usize)>,
    parse: impl Fn(&str) -> Fallible<T>,
) -> Fallible<Vec<T>> {
    lines
        .filter(|(line, _)| !line.trim().is_empty())
        .map(|(line, number)| Ok(parse(line).map_err(|error| at(path, format!("line {number}: {error}")))?))
        .collect()
}

fn grid_path(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("{name}.txt"))
}

fn at(path: &Path, error: impl Display) -> String {
    format!("{}: {error}", path.display())
}
