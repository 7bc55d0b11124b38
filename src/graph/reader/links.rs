//! Gathers the edges of a document, merges those with the same ends, and makes their weights whole.

use super::document::{Document, bare};
use super::table::Ids;
use crate::Error;
use crate::graph::{Edge, Edges, Graph};
use crate::input::Numbers;
use crate::runtime::Meter;
use crate::text::{quoted, quoted_name};

const MAX_WEIGHT: f64 = u32::MAX as f64;

/// Two weights of one edge agree if they differ by this share of the heaviest edge. It is below one part in
/// `MAX_WEIGHT`, so whole numbers must be equal.
const DISAGREEMENT: f64 = 2e-10;

/// A scaled weight counts as whole within this share of itself, which covers the error of floats.
const NOISE: f64 = 1e-13;

const OR_NO_WEIGHTS: &str = "ignore the weights with `edge_weight(\"\")`";

pub(super) struct Links<'a> {
    document: &'a Document,
    /// Whether edges with the same ends add up. Otherwise they are one edge, mentioned again.
    pub adds_parallel: bool,
    /// Whether the file lists each edge at both its ends, so that the two directions never add up.
    pub is_mirrored: bool,
    /// In the file's order and direction.
    edges: Vec<Edge>,
    /// The weights that are written, each with its index in `edges`. Any other edge weighs 1.
    fields: Vec<(usize, &'a str)>,
}

/// The weight of one or more mentions of an edge, and the index of the last.
#[derive(Clone, Copy)]
struct Merged {
    edge: usize,
    weight: f64,
}

impl<'a> Links<'a> {
    pub fn new(document: &'a Document, adds_parallel: bool) -> Self {
        Self { document, adds_parallel, is_mirrored: false, edges: Vec::new(), fields: Vec::new() }
    }

    pub fn add(&mut self, ends: [u32; 2], weight: Option<&'a str>) -> Result<(), Error> {
        if self.edges.len() == Graph::MAX_EDGES {
            return Err(Error::GraphTooLarge);
        }
        if ends[0] != ends[1] {
            if let Some(field) = weight {
                self.fields.push((self.edges.len(), field));
            }
            self.edges.push(Edge { ends, weight: 1 });
        }
        Ok(())
    }

    /// Whether the file has edges, but a weight on none of them.
    pub fn lacks_weights(&self) -> bool {
        self.fields.is_empty() && !self.edges.is_empty()
    }

    /// The edges, and the power of ten by which their weights were multiplied. `what` names the weights.
    pub fn finish(mut self, ids: &Ids, what: &str, numbers: Numbers) -> Result<(Edges, u32), Error> {
        let mut weight_decimals = 0;
        if self.adds_parallel || !self.fields.is_empty() {
            let merged = self.merge(&self.parse_weights(what, numbers)?, ids)?;
            let (scale, decimals) = scale_of(&merged);
            weight_decimals = decimals;
            let whole = |&Merged { edge, weight }| Edge {
                ends: self.edges[edge].ends,
                // An edge that costs something must not become free.
                weight: ((weight * scale).round() as u32).max(u32::from(weight > 0.0)),
            };
            self.edges = merged.iter().map(whole).collect();
        }
        Ok((Meter::unlimited(|meter| Edges::new(ids.names.len(), &self.edges, meter)).0, weight_decimals))
    }

    fn parse_weights(&self, what: &str, mut numbers: Numbers) -> Result<Vec<f64>, Error> {
        for (_, field) in &self.fields {
            numbers.learn(bare(field));
        }
        let mut weights = vec![1.0; self.edges.len()];
        for &(edge, field) in &self.fields {
            // A caller who never asked for weights needs to learn how to do without them.
            let weight = self.document.float(field, what, &mut numbers).map_err(|mut error| {
                if let Error::Text { message, .. } = &mut error {
                    *message = format!("{message}; mend it, or {OR_NO_WEIGHTS}");
                }
                error
            })?;
            if !(0.0..=MAX_WEIGHT).contains(&weight) {
                let found = quoted(bare(field));
                let message = format!(
                    "an edge weighs from 0 to {MAX_WEIGHT}, not {found}: mend it, or {OR_NO_WEIGHTS}"
                );
                return Err(self.document.error(field, message));
            }
            weights[edge] = weight;
        }
        Ok(weights)
    }

    /// One weight for each pair of ends. This comes before rounding, which could make equal weights differ.
    fn merge(&self, weights: &[f64], ids: &Ids) -> Result<Vec<Merged>, Error> {
        let slack = weights.iter().copied().fold(0.0, f64::max) * DISAGREEMENT;
        let pair = |edge: usize| {
            let [one, other] = self.edges[edge].ends;
            [one.min(other), one.max(other)]
        };
        let side = |edge: usize| (pair(edge), self.is_mirrored && self.edges[edge].ends != pair(edge));
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_key(|&edge| side(edge));

        let mut merged: Vec<Merged> = Vec::new();
        for mentions in order.chunk_by(|&one, &other| side(one) == side(other)) {
            let mut all = Merged { edge: mentions[0], weight: weights[mentions[0]] };
            for &edge in &mentions[1..] {
                if self.adds_parallel {
                    all = Merged { edge, weight: all.weight + weights[edge] };
                } else if (all.weight - weights[edge]).abs() > slack {
                    let fault = format!(
                        "weighs both {} and {}: add them up with `add_parallel(true)`, or {OR_NO_WEIGHTS}",
                        all.weight, weights[edge]
                    );
                    return Err(self.error(&[edge, all.edge], ids, &fault));
                }
            }
            if all.weight > MAX_WEIGHT {
                let fault = format!("adds up to more than {MAX_WEIGHT}: write the weights in a larger unit");
                return Err(self.error(mentions, ids, &fault));
            }
            match merged.last() {
                Some(mirror) if pair(mirror.edge) == pair(all.edge) => {
                    if (mirror.weight - all.weight).abs() > slack {
                        let fault =
                            format!("weighs {} at one end and {} at the other", mirror.weight, all.weight);
                        return Err(self.error(&[all.edge, mirror.edge], ids, &fault));
                    }
                }
                _ => merged.push(all),
            }
        }
        Ok(merged)
    }

    /// An error at the first of these mentions of one edge that has a written weight.
    fn error(&self, mentions: &[usize], ids: &Ids, fault: &str) -> Error {
        let written = mentions.iter().find_map(|edge| self.fields.binary_search_by_key(edge, |at| at.0).ok());
        let place = written.map_or(&self.document.text[..0], |index| self.fields[index].1);
        let [one, other] = self.edges[mentions[0]].ends.map(|end| quoted_name(&ids.names[end as usize]));
        self.document.error(place, format!("the edge between {one} and {other} {fault}"))
    }
}

/// The least power of ten that makes all weights whole, or else the greatest at which they fit, and its exponent.
fn scale_of(edges: &[Merged]) -> (f64, u32) {
    let heaviest = edges.iter().map(|edge| edge.weight).fold(0.0, f64::max);
    let is_whole = |weight: f64| (weight - weight.round()).abs() <= weight * NOISE;
    let mut scale = 1.0;
    let mut decimals = 0;
    while heaviest * (scale * 10.0) <= MAX_WEIGHT && !edges.iter().all(|edge| is_whole(edge.weight * scale)) {
        scale *= 10.0;
        decimals += 1;
    }
    (scale, decimals)
}
