//! Planted questions, each in several forms that are no harder than the first.

use std::ops::RangeInclusive;

use equipart::{Balance, Error, Graph, Grid, Search};

use crate::random::Random;

/// Each node of a map becomes this many in the form that keeps them together.
const COPIES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Grid,
    Mesh,
    Roads,
    Tree,
    Islands,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A graph, with a rule for sums.
    Plain,
    Grid,
    Layer,
    /// Each node is a few that must be together.
    Together,
    /// Every window is twice as wide.
    Wider,
    /// One group has no upper limit.
    OneOpen,
}

pub const FORMS: [Form; 6] =
    [Form::Plain, Form::Grid, Form::Layer, Form::Together, Form::Wider, Form::OneOpen];

#[derive(Debug)]
pub struct Question {
    pub shape: Shape,
    pub side: usize,
    /// How far a window reaches from the planted sum, in thousandths.
    pub slack: u64,
    /// Whether the planted sums are equal.
    pub is_even: bool,
    pub sums: Vec<u64>,
    values: Vec<u32>,
    edges: Vec<(usize, usize)>,
}

impl Question {
    pub fn draw(random: &mut Random, largest_side: usize) -> Self {
        let shape = [Shape::Grid, Shape::Mesh, Shape::Roads, Shape::Tree, Shape::Islands][random.below(5)];
        let side = 5 + random.below(largest_side - 4);
        let edges = edges(random, shape, side);
        let k = 2 + random.below(side);
        let plan = grown(random, side * side, &edges, k);
        let top = [9, 99, 5000][random.below(3)];
        let mut values: Vec<u32> = plan.iter().map(|_| 1 + random.below(top) as u32).collect();
        let is_even = random.below(2) == 0;
        let mut sums = vec![0; k];
        for (&value, &group) in values.iter().zip(&plan) {
            sums[group] += u64::from(value);
        }
        if is_even {
            let target = sums.iter().sum::<u64>() / k as u64;
            let mut before = vec![0; k];
            for (value, &group) in values.iter_mut().zip(&plan) {
                let scaled = |held: u64| held * target / sums[group];
                let after = before[group] + u64::from(*value);
                *value = (scaled(after) - scaled(before[group])) as u32;
                before[group] = after;
            }
            sums.fill(target);
        }
        Self { shape, side, slack: [0, 5, 20, 100][random.below(4)], is_even, sums, values, edges }
    }

    /// Whether a form is answered within this much work, if the question has that form. A wrong answer is a panic.
    pub fn is_answered(&self, form: Form, work: u64) -> Result<Option<bool>, Error> {
        let slack = if form == Form::Wider { 2 * self.slack } else { self.slack };
        let window = |sum: &u64| sum - sum * slack / 1000..=sum + sum * slack / 1000;
        let mut windows: Vec<RangeInclusive<u64>> = self.sums.iter().map(window).collect();
        if form == Form::OneOpen {
            windows[0] = *windows[0].start()..=u64::MAX;
        }
        let k = self.sums.len();
        let rule = Balance::ranges(windows);
        let search = match form {
            Form::Grid if self.shape != Shape::Grid => return Ok(None),
            Form::Grid => {
                let search = Search::new(&Grid::from_rows(self.values.chunks(self.side))?, k);
                return is_answered(search.sums(rule), work);
            }
            Form::Layer => {
                let graph = Graph::from_edges(self.values.iter().rev(), &self.edges)?;
                Search::on_graph(&graph, k).sums(Balance::any()).layer(&self.values, rule)
            }
            Form::Together => {
                let sets = (0..self.values.len()).map(|node| COPIES * node..COPIES * (node + 1));
                sets.fold(Search::on_graph(&self.copied()?, k).sums(rule), Search::together)
            }
            _ => Search::on_graph(&Graph::from_edges(&self.values, &self.edges)?, k).sums(rule),
        };
        is_answered(search, work)
    }

    /// Each node as a path, which shares its value and its edges.
    fn copied(&self) -> Result<Graph, Error> {
        let shares = |&value: &u32| (0..COPIES as u32).map(move |copy| (value + copy) / COPIES as u32);
        let paths =
            (1..COPIES * self.values.len()).filter(|node| node % COPIES > 0).map(|node| (node - 1, node));
        let edges = self
            .edges
            .iter()
            .map(|&(one, other)| (COPIES * one + other % COPIES, COPIES * other + one % COPIES));
        Graph::from_edges(self.values.iter().flat_map(shares), paths.chain(edges))
    }
}

fn is_answered<M: equipart::partition::Map>(search: Search<M>, work: u64) -> Result<Option<bool>, Error> {
    let search = search.sizes(Balance::any()).work_limit(work);
    match search.find() {
        Err(Error::Stopped { .. }) => Ok(Some(false)),
        outcome => {
            Ok(Some(search.verify(&outcome?.into_partition().expect("an answer was planted")).is_ok()))
        }
    }
}

/// A square of nodes, with fewer edges than a grid or more.
pub fn edges(random: &mut Random, shape: Shape, side: usize) -> Vec<(usize, usize)> {
    let mut edges = Vec::new();
    for node in 1..side * side {
        let row = node / side;
        let col = node % side;
        let is_shore = shape == Shape::Islands && row == side / 3;
        let mut earlier: Vec<usize> =
            [(col > 0).then(|| node - 1), (row > 0 && !is_shore).then(|| node - side)]
                .into_iter()
                .flatten()
                .collect();
        match (shape, earlier.len()) {
            (Shape::Mesh, 2) => {
                edges.push([(node, node - side - 1), (node - 1, node - side)][random.below(2)]);
            }
            (Shape::Tree, 2) => _ = earlier.remove(random.below(2)),
            (Shape::Roads, 2) if random.below(4) > 0 => _ = earlier.remove(random.below(2)),
            _ => {}
        }
        edges.extend(earlier.into_iter().map(|other| (other, node)));
    }
    edges
}

/// By node: its group. Groups grow in turn, and the first two begin at either end, so that each island has one.
fn grown(random: &mut Random, count: usize, edges: &[(usize, usize)], k: usize) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); count];
    for &(one, other) in edges {
        neighbours[one].push(other);
        neighbours[other].push(one);
    }
    let inner = random.shuffled((1..count as u32 - 1).collect()).into_iter().map(|node| node as usize);
    let mut fringes: Vec<Vec<usize>> =
        [0, count - 1].into_iter().chain(inner).take(k).map(|seed| vec![seed]).collect();
    let mut plan = vec![usize::MAX; count];
    while fringes.iter().any(|fringe| !fringe.is_empty()) {
        for (group, fringe) in fringes.iter_mut().enumerate().filter(|pair| !pair.1.is_empty()) {
            let node = fringe.swap_remove(random.below(fringe.len()));
            if plan[node] == usize::MAX {
                plan[node] = group;
                fringe.extend(&neighbours[node]);
            }
        }
    }
    plan
}
