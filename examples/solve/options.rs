//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Parser, ValueEnum};
use equipart::grid::{Blanks, DecimalMark, Reader};
use equipart::{Adjacency, Balance, Objective, Search, Weighting, Wrap, graph};

use crate::distance;
use crate::failure::{Failure, bad_usage};
use crate::source::Source;

const AFTER_HELP: &str = "\
A RULE is `equal`, `any`, shares (7:2:1), amounts (10,6,4), a range (4..=6, 4.. or ..=6) or a range
for each group (4..=6,2..). Equal, shares and amounts may end in a tolerance: ~ (rounded down or
up), +-2 or +-0.5%. Sizes and sums are each `equal` until set, so pass `--sums any` if only sizes count.

A PLACE is ROW,COL on a grid, counted from 0, and a node as its file names it on a graph, so from 1
in METIS. Groups count from 0.

Exit status: 0 answered, 1 no partition (or, with --verify, a broken rule), 2 bad input, 3 stopped.";

/// Splits a grid or a graph into K connected groups of equal size and equal sum, or as --sizes and --sums say.
#[derive(Parser)]
#[command(name = "solve", after_help = AFTER_HELP)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag of the command line")]
pub struct Options {
    /// A file (a table, raster, map or graph), `-` for standard input, or the grid itself, such as 156790809 or
    /// "1 2 / 2 1"
    pub map: PathBuf,
    /// The number of groups
    pub k: usize,

    /// Print every partition, with a blank line between two
    #[arg(long)]
    pub all: bool,
    /// With --all, print every renaming of interchangeable groups too
    #[arg(long, requires = "all")]
    pub relabel: bool,
    /// Print only the exact number of partitions
    #[arg(long, conflicts_with_all = ["all", "relabel", "compact", "sample"])]
    pub count: bool,
    /// Print N independent draws, in which every partition has the same chance
    #[arg(long, value_name = "N", conflicts_with_all = ["all", "relabel", "compact"])]
    pub sample: Option<usize>,
    /// Print N partitions from a Markov chain, which reaches maps that --sample does not
    #[arg(long, value_name = "N", conflicts_with_all = ["all", "count", "sample", "minimize", "verify"])]
    pub chain: Option<usize>,
    /// How often the chain visits each partition
    #[arg(long, requires = "chain", default_value = "trees")]
    weighting: Weights,
    /// Print the best partition found, and `value=V bound=B` on standard error
    #[arg(long, value_name = "WHAT", conflicts_with_all = ["all", "count", "sample"])]
    minimize: Option<Goal>,
    /// An old plan to stay close to, as --labels writes it, or with groups from 1
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Also draw the partition, or the first of several, as an SVG picture
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    pub svg: Option<PathBuf>,
    /// Also write its group numbers as CSV, with `#` at a hole
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    pub labels: Option<PathBuf>,

    /// Also write its group numbers as an ESRI ASCII raster, which lies over an input raster
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    pub raster: Option<PathBuf>,
    /// Also print each group's size and sum, and the border, on standard error
    #[arg(long, conflicts_with = "count")]
    pub summary: bool,
    /// Don't search, but judge this labelling, as --labels writes it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "count", "sample", "minimize", "compact"])]
    pub verify: Option<PathBuf>,

    /// The file's format [default: METIS for .graph, .mgraph and .metis; networkx for a JSON object; edges for
    /// .edgelist, .edges, .el and .gwt, for a name such as edges.csv, under a header such as source,target, or with a flag
    /// for graphs; or else a grid]
    #[arg(long)]
    pub format: Option<Format>,
    /// A table of an edge list's nodes, with a header
    #[arg(long, value_name = "FILE")]
    pub nodes: Option<PathBuf>,
    /// The columns of an edge list that have the ends [default: source and target, or from and to]
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    ends: Vec<String>,
    /// The column of --nodes that has the ids [default: id or node]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Add up the weights of edges with the same ends [default: a repeated edge counts once]
    #[arg(long)]
    add_parallel: bool,
    /// The attribute or column with the nodes' values. METIS's weights are named 1, 2, ...
    #[arg(long, value_name = "NAME")]
    pub value: Option<String>,
    /// The attribute or column with the edges' weights, or "" for none [default: weight]
    #[arg(long, value_name = "NAME")]
    edge_weight: Option<String>,
    /// The attribute or column with the nodes' names
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// The attributes or columns with the nodes' positions
    #[arg(long, num_args = 2, value_names = ["X", "Y"], action = clap::ArgAction::Set)]
    position: Vec<String>,

    /// Whether the table has a header row [default: told from the file]
    #[arg(long, value_name = "YES|NO", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// Whether its first column names the rows [default: told from the file]
    #[arg(long, value_name = "YES|NO", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    row_labels: Option<bool>,
    /// The decimal mark [default: told from the file]
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<Mark>,
    /// The value that stands for a hole
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    no_data: Option<String>,
    /// The file has one cell a line: row, column, value; or x, y, value on a map
    #[arg(long)]
    long: bool,
    /// Read a row or column that looks like totals as cells
    #[arg(long)]
    keep_totals: bool,
    /// Keep N decimals: values, sums and amounts in rules are then in units of 10^-N
    #[arg(long, value_name = "N")]
    decimals: Option<u32>,
    /// What blank cells stand for [default: they are an error]
    #[arg(long, value_name = "MEANING")]
    blanks: Option<BlankCells>,
    /// Keep only the grid's largest piece
    #[arg(long)]
    pub drop_islands: bool,

    /// The rule for the number of cells in each group [default: equal]
    #[arg(long, value_name = "RULE")]
    pub sizes: Option<Balance>,
    /// The rule for the sum of each group [default: equal]
    #[arg(long, value_name = "RULE")]
    pub sums: Option<Balance>,
    /// Count cells that share only a corner as neighbours
    #[arg(long)]
    diagonal: bool,
    /// The cells are hexagons, with these rows or columns shifted
    #[arg(long, value_name = "LAYOUT", conflicts_with = "diagonal")]
    hex: Option<Hex>,
    /// Join opposite edges of the grid
    #[arg(long, value_name = "DIRECTION")]
    wrap: Option<Edges>,
    /// Make two places neighbours; may be repeated
    #[arg(long, value_name = "PLACE,PLACE")]
    pub link: Vec<String>,
    /// Make places neighbours, from a file with one pair a line
    #[arg(long, value_name = "FILE")]
    pub links: Option<PathBuf>,
    /// Link the islands by their shortest crossings
    #[arg(long, conflicts_with = "drop_islands")]
    pub join_islands: bool,
    /// Make two places no neighbours; may be repeated
    #[arg(long, value_name = "PLACE,PLACE")]
    pub wall: Vec<String>,
    /// Put this place in this group; may be repeated
    #[arg(long, value_name = "PLACE,GROUP")]
    pub pin: Vec<String>,
    /// Put places in groups, from a file with one pin a line. For a graph, its header is `node,group`
    #[arg(long, value_name = "FILE")]
    pub pins: Option<PathBuf>,
    /// Further values, and the rule for each group's sum of them; may be repeated. They are a grid that is read like
    /// the first, or an attribute or column of a graph
    #[arg(long, num_args = 2, value_names = ["VALUES", "RULE"])]
    layer: Vec<String>,
    /// Two places must share a group; may be repeated
    #[arg(long, value_name = "PLACE,PLACE")]
    together: Vec<String>,
    /// Two places must not share a group; may be repeated
    #[arg(long, value_name = "PLACE,PLACE")]
    apart: Vec<String>,
    /// Also shorten the borders between groups
    #[arg(long)]
    compact: bool,

    /// Seed the random choices
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Stop after this much work, at the same point on every run; a billion is about a second
    #[arg(long, value_name = "N")]
    work_limit: Option<u64>,
    /// Keep tables and caches within this size [default: 1024]
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<usize>,
    /// Use this many threads, or one for each core if 0
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum BlankCells {
    Holes,
    Zeros,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Goal {
    Sizes,
    Sums,
    Border,
    Moves,
    /// The moves from --start, plus the border. Edge weights set the rate between them
    MovesAndBorder,
    /// The furthest that a quantity with an exact rule lies beyond its rounded target, in millionths
    Imbalance,
    /// The steps from each place to its group's nearest pin
    Distance,
}

#[derive(Clone, Copy, ValueEnum)]
enum Weights {
    /// By the spanning trees of its groups
    Trees,
    /// By those trees, each counted as the product of its edges' weights
    WeightedTrees,
    Uniform,
}

#[derive(Clone, Copy, ValueEnum)]
enum Hex {
    OddRows,
    EvenRows,
    OddColumns,
    EvenColumns,
    Axial,
}

#[derive(Clone, Copy, ValueEnum)]
enum Edges {
    Horizontal,
    Vertical,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Grid,
    Metis,
    Networkx,
    Edges,
}

impl Options {
    pub fn objective(&self) -> Option<Objective> {
        self.minimize.map(|goal| match goal {
            Goal::Sizes => Objective::SizeDeviation,
            Goal::Sums => Objective::SumDeviation,
            Goal::Border => Objective::Border,
            Goal::Moves => Objective::Moves,
            Goal::MovesAndBorder => Objective::MovesAndBorder,
            Goal::Imbalance => Objective::Imbalance,
            Goal::Distance => Objective::Cost,
        })
    }

    pub fn weighting(&self) -> Weighting {
        match self.weighting {
            Weights::Trees => Weighting::SpanningTrees,
            Weights::WeightedTrees => Weighting::WeightedTrees,
            Weights::Uniform => Weighting::Uniform,
        }
    }

    pub fn reader(&self) -> Reader {
        let mut reader =
            Reader::new().long(self.long).keep_totals(self.keep_totals).blanks(match self.blanks {
                None => Blanks::Refuse,
                Some(BlankCells::Holes) => Blanks::Holes,
                Some(BlankCells::Zeros) => Blanks::Zeros,
            });
        reader = with(reader, Reader::decimals, self.decimals);
        reader = with(reader, Reader::header, self.header);
        reader = with(reader, Reader::row_labels, self.row_labels);
        reader = with(reader, Reader::no_data, self.no_data.as_ref());
        with(reader, Reader::decimal_mark, self.decimal_mark())
    }

    pub fn graph_reader(&self, format: Format) -> graph::Reader {
        let mut reader = graph::Reader::new().add_parallel(self.add_parallel);
        // Values that no rule needs don't have to be chosen among the columns.
        let needs_values = self.sums != Some(Balance::any()) || matches!(self.minimize, Some(Goal::Sums));
        if !needs_values && format != Format::Metis {
            reader = reader.value("");
        }
        if let [one, other] = &self.ends[..] {
            reader = reader.ends(one, other);
        }
        if let [x, y] = &self.position[..] {
            reader = reader.position(x, y);
        }
        reader = with(reader, graph::Reader::value, self.value.as_ref());
        reader = with(reader, graph::Reader::edge_weight, self.edge_weight.as_ref());
        reader = with(reader, graph::Reader::id, self.id.as_ref());
        reader = with(reader, graph::Reader::name, self.name.as_ref());
        reader = with(reader, graph::Reader::decimals, self.decimals);
        reader = with(reader, graph::Reader::header, self.header);
        with(reader, graph::Reader::decimal_mark, self.decimal_mark())
    }

    fn decimal_mark(&self) -> Option<DecimalMark> {
        self.decimal_mark.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        })
    }

    /// The first flag given that only a graph can use.
    pub fn graph_flag(&self) -> Option<&'static str> {
        first_given(&[
            ("nodes", self.nodes.is_some()),
            ("ends", !self.ends.is_empty()),
            ("id", self.id.is_some()),
            ("add-parallel", self.add_parallel),
            ("value", self.value.is_some()),
            ("edge-weight", self.edge_weight.is_some()),
            ("name", self.name.is_some()),
            ("position", !self.position.is_empty()),
        ])
    }

    /// Refuses a flag for another kind of map, which would do nothing.
    pub fn check_kind(&self, format: Format) -> Result<(), Failure> {
        let for_edges =
            [("nodes", self.nodes.is_some()), ("ends", !self.ends.is_empty()), ("id", self.id.is_some())];
        let for_grids = [
            ("diagonal", self.diagonal),
            ("hex", self.hex.is_some()),
            ("wrap", self.wrap.is_some()),
            ("raster", self.raster.is_some()),
            ("drop-islands", self.drop_islands),
            ("row-labels", self.row_labels.is_some()),
            ("no-data", self.no_data.is_some()),
            ("blanks", self.blanks.is_some()),
            ("long", self.long),
            ("keep-totals", self.keep_totals),
        ];
        let (flag, kind) = match format {
            Format::Grid => (self.graph_flag(), "graphs, but this is a grid"),
            Format::Metis | Format::Networkx if first_given(&for_edges).is_some() => {
                (first_given(&for_edges), "edge lists: if this is one, use `--format edges`")
            }
            _ => (first_given(&for_grids), "grids: if this is one, use `--format grid`"),
        };
        flag.map_or(Ok(()), |flag| Err(bad_usage(format!("`--{flag}` is for {kind}"))))
    }

    pub fn wrap(&self) -> Option<Wrap> {
        self.wrap.map(|edges| match edges {
            Edges::Horizontal => Wrap::Horizontal,
            Edges::Vertical => Wrap::Vertical,
            Edges::Both => Wrap::Both,
        })
    }

    pub fn adjacency(&self) -> Adjacency {
        match self.hex {
            Some(Hex::OddRows) => Adjacency::HexOddRows,
            Some(Hex::EvenRows) => Adjacency::HexEvenRows,
            Some(Hex::OddColumns) => Adjacency::HexOddColumns,
            Some(Hex::EvenColumns) => Adjacency::HexEvenColumns,
            Some(Hex::Axial) => Adjacency::HexAxial,
            None if self.diagonal => Adjacency::Eight,
            None => Adjacency::Four,
        }
    }

    /// The rules for sizes, sums and layers, as far as they are given and make sense.
    pub fn balances(&self) -> impl Iterator<Item = Balance> {
        let layers = self.layer.chunks(2).filter_map(|layer| layer[1].parse().ok());
        self.sizes.iter().chain(&self.sums).cloned().chain(layers)
    }

    /// Each option that mirrors the builder is applied here.
    pub fn search<S: Source>(&self, source: &mut S) -> Result<Search<S::Map>, Failure> {
        let mut search = source.search(self)?.threads(self.threads).compact(self.compact && !self.all);
        if self.join_islands {
            let bridges = search.bridges()?;
            search = search.links(bridges);
        }
        if let Some(path) = &self.start {
            search = search.start_from(&source.read_start(path)?);
        }
        if let Some(rule) = &self.sizes {
            search = search.sizes(rule.clone());
        }
        if let Some(rule) = &self.sums {
            search = search.sums(rule.clone());
        }
        for layer in self.layer.chunks(2) {
            search = source.with_layer(search, &layer[0], layer[1].parse()?, self)?;
        }
        let pins = source.pins(self)?;
        if self.objective() == Some(Objective::Cost) {
            search = distance::to_pins(search, &pins, self.k)?;
        }
        search = search.pins(pins);
        for text in &self.together {
            search = search.together(<[_; 2]>::from(source.pair(text)?));
        }
        for text in &self.apart {
            search = search.apart(<[_; 2]>::from(source.pair(text)?));
        }
        if let Some(seed) = self.seed {
            search = search.seed(seed);
        }
        if let Some(limit) = self.time_limit {
            search = search.time_limit(limit);
        }
        if let Some(units) = self.work_limit {
            search = search.work_limit(units);
        }
        if let Some(mebibytes) = self.memory_limit {
            search = search.memory_limit(mebibytes.saturating_mul(1 << 20));
        }
        Ok(search)
    }
}

/// Calls a builder's method, if its flag was given.
fn with<B, T>(builder: B, method: fn(B, T) -> B, value: Option<T>) -> B {
    if let Some(value) = value { method(builder, value) } else { builder }
}

fn first_given(flags: &[(&'static str, bool)]) -> Option<&'static str> {
    flags.iter().find(|(_, is_given)| *is_given).map(|&(flag, _)| flag)
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}
