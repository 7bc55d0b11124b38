//! The layers of a graph's picture. Lengths are in pixels.

mod captions;
mod discs;
mod layout;

use std::fmt::{self, Write};

use super::contacts::Contacts;
use super::fills::Fills;
use super::frame::{INK, MIN_FONT, Px, Spot};
use super::legend::Legend;
use super::names::Names;
use super::page::Page;
use super::paths::Paths;
use super::pins::Pins;
use super::scene::Scene;
use super::text::{Escaped, text_width};
use crate::Graph;
use crate::graph::Edges;
use crate::partition::result::{Group, Letters, Partition};
use crate::text::{counted, unscaled};
use captions::{Captions, Patch};
use discs::Discs;
use layout::{bounds, distance};

const VALUE_FONT: f64 = 13.0;
const PIN_RADIUS: f64 = 5.0;
/// From the middle of a group's letter to its edge.
const LETTER_REACH: f64 = 7.0;

pub(super) struct GraphPicture<'a> {
    /// On the graph's row of values.
    partition: &'a Partition,
    graph: &'a Graph,
    edges: &'a Edges,
    discs: Discs,
    fills: Fills,
    letters: Names,
    captions: Captions,
    pins: Pins,
    /// The top left and bottom right of a box round all of it.
    corners: (Spot, Spot),
}

impl<'a> GraphPicture<'a> {
    /// `edges` has the links, and lacks what walls close.
    pub fn new(
        partition: &'a Partition,
        scene: &Scene,
        graph: &'a Graph,
        edges: &'a Edges,
    ) -> Result<Self, fmt::Error> {
        let discs = Discs::new(graph, edges, Captions::spacing(graph));
        let fills = Fills::new(&Contacts::new(partition, &scene.topology));
        let letters = Names::at(partition, &|group| Some(letter_spot(group, &discs)));
        let mut taken = Vec::new();
        for (node, &centre) in discs.centres.iter().enumerate() {
            taken.push(Patch::square(centre, discs.radii[node]));
        }
        for spot in letters.spots() {
            taken.push(Patch::square(spot, LETTER_REACH));
        }
        let mut pins = Pins::default();
        for &(cell, group) in &scene.pins {
            // At the top right of the disc, since a letter may be at the top left.
            let (x, y) = discs.centres[cell.col];
            let shift = 0.6 * discs.radii[cell.col];
            pins.add((x + shift, y - shift), PIN_RADIUS, fills.of_pin(group))?;
            taken.push(Patch::square((x + shift, y - shift - 2.0 * PIN_RADIUS), PIN_RADIUS));
        }
        let captions = Captions::new(graph, &discs, &mut taken)?;
        let (near, _) = bounds(&mut taken.iter().map(Patch::top_left));
        let (_, far) = bounds(&mut taken.iter().map(Patch::bottom_right));
        let corners = ((near.0.floor(), near.1.floor()), far);
        Ok(Self { partition, graph, edges, discs, fills, letters, captions, pins, corners })
    }

    fn group(&self, node: usize) -> usize {
        self.partition.raw_labels()[node] as usize
    }

    fn value(&self, node: usize) -> String {
        unscaled(self.graph.get(node).unwrap_or(0).into(), self.partition.grid().decimals())
    }

    /// One path for each fill, and one for the cut edges, because there may be millions.
    fn write_edges(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut inner = Paths::default();
        let mut cut = String::new();
        for edge in self.edges.iter() {
            let one = edge.ends[0] as usize;
            let other = edge.ends[1] as usize;
            let from = self.discs.centres[one];
            let to = self.discs.centres[other];
            let group = self.group(one);
            let path = if group == self.group(other) { inner.of(self.fills.of(group)) } else { &mut cut };
            write!(path, "M{} {}L{} {}", Px(from.0), Px(from.1), Px(to.0), Px(to.1))?;
        }
        let band = Px((0.45 * self.discs.radius).clamp(1.5, 7.0));
        for (fill, data) in inner.all() {
            writeln!(
                f,
                r#"<path class="edges" fill="none" stroke="{fill}" stroke-width="{band}" d="{data}"/>"#
            )?;
        }
        let line = Px((0.1 * self.discs.radius).clamp(0.6, 1.2));
        write!(f, r#"<path class="cut-edges" fill="none" stroke="{INK}" stroke-width="{line}""#)?;
        writeln!(f, r#" stroke-dasharray="3 2" d="{cut}"/>"#)
    }

    fn write_discs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, r#"<g stroke="{INK}" stroke-width="{}">"#, Px((0.08 * self.discs.radius).min(1.5)))?;
        for (node, (&(x, y), &radius)) in self.discs.centres.iter().zip(&self.discs.radii).enumerate() {
            let x = Px(x);
            let y = Px(y);
            let radius = Px(radius);
            let group = self.group(node);
            write!(f, r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{}">"#, self.fills.of(group))?;
            let name = self.graph.name(node).unwrap_or_default();
            let value = self.value(node);
            writeln!(f, "<title>{}: {value}, in {}</title></circle>", Escaped(&name), Letters(group))?;
        }
        writeln!(f, "</g>")
    }

    /// In place of the discs, one path for each fill. Viewers choke on a million elements.
    fn write_dots(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut dots = Paths::default();
        for (node, &(x, y)) in self.discs.centres.iter().enumerate() {
            write!(dots.of(self.fills.of(self.group(node))), "M{} {}h0", Px(x), Px(y))?;
        }
        for (fill, data) in dots.all() {
            write!(
                f,
                r#"<path class="dots" stroke="{fill}" stroke-width="{}""#,
                Px(2.0 * self.discs.radius)
            )?;
            writeln!(f, r#" stroke-linecap="round" d="{data}"/>"#)?;
        }
        Ok(())
    }

    fn write_values(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let font_in =
            |radius: f64, value: &str| (1.8 * radius / text_width(value)).min(1.2 * radius).min(VALUE_FONT);
        // Where the largest does not fit, the small ones alone would mislead.
        let largest = (0..self.graph.node_count()).max_by_key(|&node| self.graph.get(node)).unwrap_or(0);
        let usual = font_in(self.discs.radius, &self.value(largest));
        if self.graph.total() == 0 || usual < MIN_FONT {
            return Ok(());
        }
        writeln!(f, r#"<g class="values" text-anchor="middle">"#)?;
        for (node, &(x, y)) in self.discs.centres.iter().enumerate() {
            let value = self.value(node);
            let font = font_in(self.discs.radii[node], &value).min(usual);
            if font >= MIN_FONT {
                let x = Px(x);
                let y = Px(y + 0.35 * font);
                let font = Px(font);
                writeln!(f, r#"<text x="{x}" y="{y}" font-size="{font}">{value}</text>"#)?;
            }
        }
        writeln!(f, "</g>")
    }
}

impl fmt::Display for GraphPicture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (top_left, bottom_right) = self.corners;
        let has_cut = self
            .edges
            .iter()
            .any(|edge| self.group(edge.ends[0] as usize) != self.group(edge.ends[1] as usize));
        let notes = [self.captions.note(), has_cut.then_some("Dashed edges are cut."), self.pins.note()];

        let width = bottom_right.0 - top_left.0;
        let page = Page {
            subject: format!("A graph of {}", counted(self.graph.node_count() as u64, "node")),
            group_count: self.partition.groups().len(),
            top_left,
            bottom_right,
            legend: Legend::new(self.partition, Some(self.graph), width, &self.fills, &self.letters, &notes),
        };
        page.open(f)?;
        self.write_edges(f)?;
        if self.discs.are_few {
            self.write_discs(f)?;
            self.write_values(f)?;
        } else {
            self.write_dots(f)?;
        }
        write!(f, "{}{}{}", self.pins, self.captions, self.letters)?;
        page.close(f)
    }
}

/// By the node nearest the group's centroid: on a disc that is smaller than a letter, and else at its top left.
fn letter_spot(group: Group<'_>, discs: &Discs) -> Spot {
    let nodes = || group.indices().iter().map(|&node| node as usize);
    let sum =
        nodes().fold((0.0, 0.0), |sum, node| (sum.0 + discs.centres[node].0, sum.1 + discs.centres[node].1));
    let centroid = (sum.0 / group.len() as f64, sum.1 / group.len() as f64);
    let node = nodes().min_by_key(|&node| distance(discs.centres[node], centroid).to_bits()).unwrap_or(0);
    let (x, y) = discs.centres[node];
    let radius = discs.radii[node];
    let shift = if radius < LETTER_REACH { 0.0 } else { 0.7 * (radius + LETTER_REACH) };
    (x - shift, y - shift)
}
