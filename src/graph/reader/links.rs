//! Gathers the edges of a document, and makes their weights whole.

use super::document::{Document, bare};
use super::table::Ids;
use crate::Error;
use crate::graph::{Edge, Edges, Graph};
use crate::input::Numbers;
use crate::order::order_by_key;
use crate::partition::runtime::Meter;
use crate::text::{quoted, quoted_name};

const MAX_WEIGHT: f64 = u32::MAX as f64;

/// Two weights of one edge agree if they differ by this share of the heaviest edge. It is below one part in
/// `MAX_WEIGHT`, so whole numbers must be equal.
const DISAGREEMENT: f64 = 2e-10;

/// A scaled weight counts as whole within this share of itself, which covers the error of floats.
const NOISE: f64 = 1e-13;

#[derive(Default)]
pub(super) struct Links<'a> {
    /// Lower end first.
    edges: Vec<Edge>,
    /// Beside `edges`, or empty.
    weights: Vec<&'a str>,
}

impl<'a> Links<'a> {
    /// Either every edge has a `weight` field, or none.
    pub fn add(&mut self, [one, other]: [u32; 2], weight: Option<&'a str>) -> Result<(), Error> {
        if self.edges.len() == Graph::MAX_EDGES {
            return Err(Error::GraphTooLarge);
        } else if one != other {
            self.edges.push(Edge { ends: [one.min(other), one.max(other)], weight: 1 });
            if let Some(weight) = weight {
                self.weights.push(weight);
            }
        }
        Ok(())
    }

    /// The edges, and the power of ten by which their weights were multiplied. `what` names the weights.
    pub fn finish(
        mut self,
        document: &Document,
        ids: &Ids,
        what: &str,
        numbers: Numbers,
    ) -> Result<(Edges, u32), Error> {
        let mut weights = self.parse_weights(document, what, numbers)?;
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        self.reconcile(&mut weights, heaviest, document, ids)?;
        let (mut scale, mut decimals) = (1.0, 0);
        let is_whole = |weight: f64| (weight - weight.round()).abs() <= weight * NOISE;
        while heaviest * (scale * 10.0) <= MAX_WEIGHT
            && !weights.iter().all(|weight| is_whole(weight * scale))
        {
            (scale, decimals) = (scale * 10.0, decimals + 1);
        }
        for (edge, weight) in self.edges.iter_mut().zip(weights) {
            // An edge that costs something must not become free.
            edge.weight = ((weight * scale).round() as u32).max(u32::from(weight > 0.0));
        }
        Ok((Meter::unlimited(|meter| Edges::new(ids.names.len(), &self.edges, meter)).0, decimals))
    }

    fn parse_weights(
        &self,
        document: &Document,
        what: &str,
        mut numbers: Numbers,
    ) -> Result<Vec<f64>, Error> {
        self.weights.iter().for_each(|field| numbers.learn(bare(field)));
        let mut weights = Vec::with_capacity(self.weights.len());
        for field in &self.weights {
            let weight = document.float(field, what, &mut numbers)?;
            if !(0.0..=MAX_WEIGHT).contains(&weight) {
                let message = format!("an edge weighs from 0 to {}, not {}", u32::MAX, quoted(bare(field)));
                return Err(document.error(field, message));
            }
            weights.push(weight);
        }
        Ok(weights)
    }

    /// Gives each repeat of an edge the weight of its first mention, so that rounding can't make them differ.
    fn reconcile(
        &self,
        weights: &mut [f64],
        heaviest: f64,
        document: &Document,
        ids: &Ids,
    ) -> Result<(), Error> {
        let key =
            |edge: usize| u64::from(self.edges[edge].ends[0]) << 32 | u64::from(self.edges[edge].ends[1]);
        let order = order_by_key(weights.len(), &key);
        for at in 1..order.len() {
            let (earlier, later) = (order[at - 1], order[at]);
            if key(earlier) != key(later) {
                continue;
            }
            if (weights[earlier] - weights[later]).abs() > heaviest * DISAGREEMENT {
                let name = |end: usize| quoted_name(&ids.names[self.edges[later].ends[end] as usize]);
                let (one, other) = (name(0), name(1));
                let (first, second) =
                    (quoted(bare(self.weights[earlier])), quoted(bare(self.weights[later])));
                let message = format!("the edge between {one} and {other} weighs both {first} and {second}");
                return Err(document.error(self.weights[later], message));
            }
            weights[later] = weights[earlier];
        }
        Ok(())
    }
}
