//! The picture of a partition of a graph, drawn in layers: edges, a disc and a value for each node, pins, the nodes'
//! names, and the groups' letters. Lengths are in pixels.

use super::fills::{Fills, Paths};
use super::layout::layout;
use super::page::{
    Escaped, HALO, INK, Legend, MAX_SIDE, MIN_FONT, Name, Page, Px, Rect, Spot, put, put_text, text_width,
};
use crate::Graph;
use crate::graph::Edges;
use crate::partition::result::{Group, Letters, Partition};
use crate::text::{counted, unscaled};

/// The font size of a value in a disc that has room for it.
const VALUE_FONT: f64 = 13.0;
const PIN_RADIUS: f64 = 5.0;
/// The distance from the middle of a group's letter to the letter's edge.
const LETTER_REACH: f64 = 7.0;
/// The font size of a *caption*, which is a node's name beside its disc.
const CAPTION_FONT: f64 = 11.0;
/// If the nodes' discs have a smaller radius than this, the nodes' names are not drawn, since they would hide the discs.
const MIN_CAPTIONED_RADIUS: f64 = 7.0;
/// A node's name is cut short in the picture if it has more characters than this.
const MAX_CAPTION_CHARS: usize = 24;

/// Draws a partition of a graph. `edges` are the graph's edges, plus the user's links, less those that walls
/// remove. Each pin is a node and its group.
pub(super) fn draw(
    partition: &Partition<Graph>,
    graph: &Graph,
    edges: &Edges,
    fills: &Fills,
    pins: &[(usize, usize)],
) -> String {
    let caption_width = |node| (text_width(&caption(graph, node)) + 1.0) * CAPTION_FONT;
    let discs = &Discs::new(graph, edges, (0..graph.node_count()).map(caption_width).fold(0.0, f64::max));
    let mut picture = GraphPicture { partition, graph, discs, fills, page: Page::default() };
    picture.draw_edges(edges);
    if discs.are_few() {
        picture.draw_discs();
        picture.draw_values();
    } else {
        picture.draw_dots();
    }

    // A pin stands at the top right of its disc, since a letter may be at the top left.
    let tip = |node: usize| discs.centres[node] + Spot::new(0.6, -0.6) * discs.radii[node];
    picture.page.draw_pins(pins.iter().map(|&(node, group)| (tip(node), fills.of_pin(group))), PIN_RADIUS);

    let letters = Name::at_spots(partition, |group| discs.letter_spot(group));
    let square = |middle: Spot, reach: f64| rect_at(middle, Spot::new(reach, reach));
    let mut taken: Vec<Rect> =
        discs.centres.iter().zip(&discs.radii).map(|(&centre, &radius)| square(centre, radius)).collect();
    taken.extend(letters.iter().map(|letter| square(letter.middle(), LETTER_REACH)));
    taken.extend(
        pins.iter().map(|&(node, _)| square(tip(node) - Spot::new(0.0, 2.0 * PIN_RADIUS), PIN_RADIUS)),
    );
    if discs.are_few() && discs.radius >= MIN_CAPTIONED_RADIUS {
        picture.draw_captions(&mut taken);
    }
    Name::draw_centred(&mut picture.page.body, &letters);

    let drawn = Rect::around(taken.iter().flat_map(|rect| [rect.top_left, rect.bottom_right]));
    let legend = Legend::new(partition, drawn.size().x, fills, &letters);
    picture.page.finish(&format!("A graph of {}", counted(graph.node_count() as u64, "node")), drawn, &legend)
}

struct GraphPicture<'a> {
    partition: &'a Partition<Graph>,
    graph: &'a Graph,
    discs: &'a Discs,
    fills: &'a Fills,
    page: Page,
}

impl GraphPicture<'_> {
    fn group(&self, node: usize) -> usize {
        self.partition.raw_labels()[node] as usize
    }

    fn value(&self, node: usize) -> String {
        unscaled(self.graph.get(node).unwrap_or(0).into(), self.graph.values().source().decimals)
    }

    /// Draws one path for each fill, and one for the cut edges, because there may be millions of edges.
    fn draw_edges(&mut self, edges: &Edges) {
        let mut inner = Paths::new();
        let mut cut = String::new();
        for edge in edges.iter() {
            let [one, other] = edge.ends.map(|end| end as usize);
            let group = self.group(one);
            let is_inner = group == self.group(other);
            let path = if is_inner { inner.entry(self.fills.of(group)).or_default() } else { &mut cut };
            put!(path, "M{}L{}", self.discs.centres[one], self.discs.centres[other]);
        }
        let out = &mut self.page.body;
        let band = Px((0.45 * self.discs.radius).clamp(1.5, 7.0));
        for (fill, data) in inner {
            put!(
                out,
                "<path class=\"edges\" fill=\"none\" stroke=\"{fill}\" stroke-width=\"{band}\" d=\"{data}\"/>\n"
            );
        }
        let line = Px((0.1 * self.discs.radius).clamp(0.6, 1.2));
        put!(out, r#"<path class="cut-edges" fill="none" stroke="{INK}" stroke-width="{line}""#);
        put!(out, " stroke-dasharray=\"3 2\" d=\"{cut}\"/>\n");
        if !cut.is_empty() {
            self.page.note("Dashed edges are cut.");
        }
    }

    fn draw_discs(&mut self) {
        let line = Px((0.08 * self.discs.radius).min(1.5));
        put!(&mut self.page.body, "<g stroke=\"{INK}\" stroke-width=\"{line}\">\n");
        for (node, (centre, &radius)) in self.discs.centres.iter().zip(&self.discs.radii).enumerate() {
            let group = self.group(node);
            let fill = self.fills.of(group);
            let name = self.graph.name(node).unwrap_or_default();
            let value = self.value(node);
            let out = &mut self.page.body;
            put!(
                out,
                r#"<circle cx="{}" cy="{}" r="{}" fill="{fill}">"#,
                Px(centre.x),
                Px(centre.y),
                Px(radius)
            );
            put!(out, "<title>{}: {value}, in {}</title></circle>\n", Escaped(&name), Letters(group));
        }
        self.page.body.push_str("</g>\n");
    }

    /// Draws the nodes as one path of dots for each fill. Viewers choke on a million elements.
    fn draw_dots(&mut self) {
        let mut dots = Paths::new();
        for (node, centre) in self.discs.centres.iter().enumerate() {
            put!(dots.entry(self.fills.of(self.group(node))).or_default(), "M{centre}h0");
        }
        let out = &mut self.page.body;
        for (fill, data) in dots {
            put!(out, r#"<path class="dots" stroke="{fill}" stroke-width="{}""#, Px(2.0 * self.discs.radius));
            put!(out, " stroke-linecap=\"round\" d=\"{data}\"/>\n");
        }
    }

    fn draw_values(&mut self) {
        let font_in =
            |radius: f64, value: &str| (1.8 * radius / text_width(value)).min(1.2 * radius).min(VALUE_FONT);
        // If the largest value does not fit a disc, none is shown, because the small ones alone would mislead.
        let largest = (0..self.graph.node_count()).max_by_key(|&node| self.graph.get(node)).unwrap_or(0);
        let usual = font_in(self.discs.radius, &self.value(largest));
        if self.graph.total() == 0 || usual < MIN_FONT {
            return;
        }
        self.page.body.push_str("<g class=\"values\" text-anchor=\"middle\">\n");
        for (node, centre) in self.discs.centres.iter().enumerate() {
            let value = self.value(node);
            let font = font_in(self.discs.radii[node], &value).min(usual);
            if font >= MIN_FONT {
                let x = Px(centre.x);
                let y = Px(centre.y + 0.35 * font);
                put!(
                    &mut self.page.body,
                    "<text x=\"{x}\" y=\"{y}\" font-size=\"{}\">{value}</text>\n",
                    Px(font)
                );
            }
        }
        self.page.body.push_str("</g>\n");
    }

    /// Draws each node's name on the first side of its disc that is clear of all that is `taken`, and adds it to that.
    fn draw_captions(&mut self, taken: &mut Vec<Rect>) {
        let mut texts = String::new();
        for (node, &centre) in self.discs.centres.iter().enumerate() {
            let name = caption(self.graph, node);
            let gap = self.discs.radii[node] + 1.0;
            let reach = Spot::new(text_width(&name), 1.0) * (CAPTION_FONT / 2.0);
            let across = Spot::new(gap + reach.x, 0.0);
            let down = Spot::new(0.0, gap + reach.y);
            let is_free = |&middle: &Spot| !taken.iter().any(|&other| overlap(other, rect_at(middle, reach)));
            if let Some(middle) =
                [centre + down, centre - down, centre + across, centre - across].into_iter().find(is_free)
            {
                put_text(&mut texts, middle + Spot::new(0.0, 0.35 * CAPTION_FONT), Escaped(&name));
                taken.push(rect_at(middle, reach));
            }
        }
        for attributes in [HALO, r#"class="captions""#] {
            let out = &mut self.page.body;
            put!(out, "<g {attributes} font-size=\"{CAPTION_FONT}\" text-anchor=\"middle\">\n{texts}</g>\n");
        }
        // A name may be a number like the value, so the legend says which is which.
        if !texts.is_empty() {
            self.page.note("A node's name stands beside it.");
        }
    }
}

fn caption(graph: &Graph, node: usize) -> String {
    let mut name = graph.name(node).unwrap_or_default().into_owned();
    if let Some((end, _)) = name.char_indices().nth(MAX_CAPTION_CHARS) {
        name.truncate(end);
        name.push('…');
    }
    name
}

/// The rectangle that goes as far as `reach` from its middle, to either side and up and down.
fn rect_at(middle: Spot, reach: Spot) -> Rect {
    Rect { top_left: middle - reach, bottom_right: middle + reach }
}

fn overlap(one: Rect, other: Rect) -> bool {
    let is_before = |start: Spot, end: Spot| start.x < end.x && start.y < end.y;
    is_before(one.top_left, other.bottom_right) && is_before(other.top_left, one.bottom_right)
}

/// Up to this many nodes, each is compared with all others to size its disc, and has an element of its own.
const FEW_NODES: usize = 2000;
/// The mean distance in pixels from a node to the nearest other, unless the page is too small for it, or long names need more.
const FULL_SPACING: f64 = 100.0;
const MAX_RADIUS: f64 = 22.0;
/// A node's disc normally has a radius of this share of the mean distance to the nearest node, so that part of each
/// edge stays visible.
const RADIUS_SHARE: f64 = 0.34;
/// The least radius of a node's disc, in pixels, even if discs then overlap. It is halved in a graph of more than
/// `FEW_NODES` nodes.
const MIN_RADIUS: f64 = 2.4;

/// Where the nodes are drawn, and how large.
struct Discs {
    /// The centre of each node's disc. The least x and the least y are 0.
    centres: Vec<Spot>,
    /// The radius of each node's disc, which is less than `radius` only in a crowd.
    radii: Vec<f64>,
    /// The radius of a node's disc where other nodes are not too near.
    radius: f64,
}

impl Discs {
    /// Places the nodes at their positions, or else by a layout, at least `name_spacing` apart if the page allows it.
    fn new(graph: &Graph, edges: &Edges, name_spacing: f64) -> Self {
        let len = graph.node_count();
        let are_few = len <= FEW_NODES;
        let given =
            graph.positions().and_then(|all| fitted(all.iter().map(|&[x, y]| Spot::new(x, -y)).collect()));
        let spots =
            given.or_else(|| fitted(layout(len, edges))).unwrap_or_else(|| vec![Spot::default(); len]);
        // A node's room is the distance to the nearest other node. Among many nodes, only neighbours are looked at.
        let room_at = |node: usize| {
            let nearer = |room: f64, other: usize| room.min((spots[node] - spots[other]).length());
            if are_few {
                (0..len).filter(|&other| other != node).fold(1.0, nearer)
            } else {
                let even_spacing = (len as f64).sqrt().recip();
                edges.of(node).iter().map(|&other| other as usize).fold(even_spacing, nearer)
            }
        };
        let rooms: Vec<f64> = (0..len).map(room_at).collect();
        let spacing = rooms.iter().sum::<f64>() / len as f64;
        let side = MAX_SIDE.min(FULL_SPACING.max(name_spacing) / spacing);
        let least = if are_few { MIN_RADIUS } else { MIN_RADIUS / 2.0 };
        let radius = (RADIUS_SHARE * side * spacing).clamp(least, MAX_RADIUS);
        // A disc shrinks only if its radius would pass 45% of the distance to the nearest node, so that most discs have one size.
        let radii = rooms.iter().map(|room| (0.45 * side * room).clamp(least, radius)).collect();
        Self { centres: spots.iter().map(|&spot| spot * side).collect(), radii, radius }
    }

    fn are_few(&self) -> bool {
        self.centres.len() <= FEW_NODES
    }

    /// Where a group's letter goes: at the top left of the disc nearest the group's centroid, or on that disc if it
    /// is smaller than a letter.
    fn letter_spot(&self, group: Group<'_, Graph>) -> Option<Spot> {
        let nodes = || group.places();
        let sum = nodes().fold(Spot::default(), |sum, node| sum + self.centres[node]);
        let distance = |&node: &usize| (self.centres[node] - sum * (group.len() as f64).recip()).length();
        let node = nodes().min_by(|one, other| distance(one).total_cmp(&distance(other)))?;
        let radius = self.radii[node];
        let shift = if radius < LETTER_REACH { 0.0 } else { 0.7 * (radius + LETTER_REACH) };
        Some(self.centres[node] - Spot::new(shift, shift))
    }
}

/// Moves and scales the spots so that they start at 0 and their longer side is 1. Gives `None` if all are the same.
fn fitted(mut spots: Vec<Spot>) -> Option<Vec<Spot>> {
    let Rect { top_left, bottom_right } = Rect::around(spots.iter().copied());
    // Coordinates are halved first, so that their difference can't overflow.
    let offset = |spot: Spot| spot * 0.5 - top_left * 0.5;
    let side = offset(bottom_right).x.max(offset(bottom_right).y);
    for spot in &mut spots {
        *spot = Spot::new(offset(*spot).x / side, offset(*spot).y / side);
    }
    (side > 0.0).then_some(spots)
}
