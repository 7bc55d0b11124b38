//! Three laws on large planted questions with several uneven quantities:
//!
//! - a looser question is never much harder;
//! - a grid and the same grid as a graph are about equally hard;
//! - `minimize` is never worse than what `find` reaches in about the same work.

use std::collections::BTreeMap;

use equipart::partition::Map;
use equipart::{Balance, Error, Graph, Grid, Objective, Search};

use crate::forms::{Shape, edges};
use crate::random::Random;

/// Work is found by doubling a limit from `LEAST_WORK`. A question that takes more than `MOST_WORK` in its plain form is hard.
const LEAST_WORK: u64 = 10_000_000;
const MOST_WORK: u64 = 160_000_000;

/// A form breaks a law if it takes more than `FLOOR`, and more than `RATIO` times the work of the form that it is held against.
const FLOOR: u64 = 100_000_000;
const RATIO: u64 = 10;

/// The least and the most nodes along a side of a map.
const SIDES: [f64; 2] = [16.0, 224.0];

/// How a quantity lies on the map.
#[derive(Debug, Clone, Copy)]
enum Field {
    /// A few nodes anywhere are far heavier than the rest.
    Skewed,
    /// Towns in a countryside.
    Clustered,
    /// One end is heavy.
    Layered,
    /// A ring is heavy.
    Ringed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// A graph, with a tolerance for the size and for each quantity.
    Plain,
    Grid,
    /// Only the upper ends of the windows.
    Caps,
    /// Three times the tolerance.
    Wider,
    /// Any sizes.
    FreeSizes,
    /// The least imbalance, which must come within the tolerance.
    Minimized,
}

struct Question {
    shape: Shape,
    side: usize,
    k: usize,
    percent: u64,
    fields: Vec<Field>,
    quantities: Vec<Vec<u32>>,
    graph: Graph,
    /// The graph's node for each place of the square. They are shuffled, so that their order gives no hint.
    nodes: Vec<u32>,
}

/// Asks each question in each form, and prints those that break a law.
pub fn run(questions: usize, seed: &str) -> Result<(), Error> {
    let mut broken_by_form = BTreeMap::new();
    let mut breakers = 0;
    let mut hard = 0;
    for number in 0..questions {
        let question = Question::draw(&mut Random::new(&format!("{number} {seed}")))?;
        let broken = question.broken_forms()?;
        if broken.as_ref().is_none_or(|forms| !forms.is_empty()) {
            let Question { shape, side, k, percent, ref fields, .. } = question;
            let verdict = broken.as_ref().map_or("hard".to_owned(), |forms| format!("{forms:?} slow"));
            println!(
                "{number}: {verdict} on {shape:?} {side}×{side} into {k}, within {percent}%, {fields:?}"
            );
        }
        hard += usize::from(broken.is_none());
        let broken = broken.unwrap_or_default();
        breakers += usize::from(!broken.is_empty());
        for form in broken {
            *broken_by_form.entry(form).or_insert(0) += 1;
        }
    }
    println!(
        "{breakers} of {questions} questions break a law: {broken_by_form:?}. {hard} are hard in the plain form."
    );
    Ok(())
}

impl Question {
    fn draw(random: &mut Random) -> Result<Self, Error> {
        let mut between = |least: f64, most: f64| (least * (most / least).powf(random.fraction())) as usize;
        let side = between(SIDES[0], SIDES[1]);
        let k = between(2.0, side as f64 / 4.0 + 1.0);
        let shape = [Shape::Grid, Shape::Mesh][random.below(2)];
        let plan = in_bands(side, k, 1 + random.below(k.isqrt()));
        let kinds = [Field::Skewed, Field::Clustered, Field::Layered, Field::Ringed];
        let fields: Vec<Field> = (0..=random.below(3)).map(|_| kinds[random.below(kinds.len())]).collect();
        let quantities: Vec<Vec<u32>> =
            fields.iter().map(|field| levelled(&field.draw(side, random), &plan, k)).collect();
        let nodes = random.shuffled((0..(side * side) as u32).collect());
        let renamed = |(one, other): (usize, usize)| (nodes[one] as usize, nodes[other] as usize);
        let graph = Graph::from_edges(
            by_node(&quantities[0], &nodes),
            edges(random, shape, side).into_iter().map(renamed),
        )?;
        Ok(Self { shape, side, k, percent: [2, 3, 6, 10][random.below(4)], fields, quantities, graph, nodes })
    }

    /// The forms that take too long, or `None` for a question that is hard both as a graph and as a grid.
    fn broken_forms(&self) -> Result<Option<Vec<Form>>, Error> {
        let is_grid = self.shape == Shape::Grid;
        let on_grid = if is_grid { self.work(Form::Grid, MOST_WORK)? } else { None };
        let plain = self.work(Form::Plain, on_grid.map_or(0, allowance).max(MOST_WORK))?;
        let Some(plain) = plain else { return Ok(on_grid.map(|_| vec![Form::Plain])) };
        let mut broken = Vec::new();
        if on_grid.is_some_and(|work| plain > allowance(work) && plain > FLOOR)
            && !self.is_answered(Form::Plain, on_grid.map_or(0, allowance))?
        {
            broken.push(Form::Plain);
        }
        let mut others = vec![Form::Caps, Form::Wider, Form::FreeSizes];
        if is_grid && on_grid.is_none_or(|work| work > allowance(plain)) {
            others.push(Form::Grid);
        }
        for form in others {
            if !self.is_answered(form, allowance(plain))? {
                broken.push(form);
            }
        }
        // Minimizing uses all the work that it gets, so it is cheaper to begin with a low limit.
        if self.work(Form::Minimized, allowance(plain))?.is_none() {
            broken.push(Form::Minimized);
        }
        Ok(Some(broken))
    }

    /// The first of the doubled limits, up to `most`, within which a form is answered.
    fn work(&self, form: Form, most: u64) -> Result<Option<u64>, Error> {
        let mut limit = LEAST_WORK;
        while !self.is_answered(form, limit)? {
            if limit == most {
                return Ok(None);
            }
            limit = most.min(2 * limit);
        }
        Ok(Some(limit))
    }

    fn rule(&self, form: Form, total: u64) -> Balance {
        match form {
            Form::Caps => Balance::at_most(total * (100 + self.percent) / (100 * self.k as u64)),
            Form::Wider => Balance::equal().within_percent(3.0 * self.percent as f64),
            Form::Minimized => Balance::equal(),
            Form::Plain | Form::Grid | Form::FreeSizes => {
                Balance::equal().within_percent(self.percent as f64)
            }
        }
    }

    fn is_answered(&self, form: Form, work: u64) -> Result<bool, Error> {
        let rule = |values: &[u32]| self.rule(form, values.iter().copied().map(u64::from).sum());
        let grid = |values: &[u32]| Grid::from_rows(values.chunks(self.side));
        let layers = &self.quantities[1..];
        let sums = rule(&self.quantities[0]);
        if form == Form::Grid {
            let mut search = Search::new(&grid(&self.quantities[0])?, self.k).sums(sums);
            for values in layers {
                search = search.layer(&grid(values)?, rule(values));
            }
            return self.succeeds(search.work_limit(work), form);
        }
        let mut search = Search::on_graph(&self.graph, self.k).sums(sums);
        for values in layers {
            search = search.layer(&by_node(values, &self.nodes), rule(values));
        }
        self.succeeds(search.work_limit(work), form)
    }

    fn succeeds<M: Map>(&self, search: Search<M>, form: Form) -> Result<bool, Error> {
        let sizes =
            if form == Form::FreeSizes { Balance::any() } else { self.rule(form, self.nodes.len() as u64) };
        let search = search.sizes(sizes);
        let result = if form == Form::Minimized {
            let is_within = |value: Option<u64>| value.is_some_and(|value| value <= 10_000 * self.percent);
            search.minimize(Objective::Imbalance).map(|best| is_within(best.value()))
        } else {
            search
                .find()
                .map(|outcome| outcome.into_partition().map(|_| true).expect("an answer was planted"))
        };
        match result {
            Err(Error::Stopped { .. }) => Ok(false),
            result => result,
        }
    }
}

/// The most work for a form, if another was answered within `limit`. That one may have taken only half of its limit.
fn allowance(limit: u64) -> u64 {
    (RATIO * limit / 2).max(FLOOR)
}

impl Field {
    /// A weight for each place of a square.
    fn draw(self, side: usize, random: &mut Random) -> Vec<f64> {
        let towns: Vec<[f64; 3]> = (0..=random.below(6))
            .map(|_| [random.fraction(), random.fraction(), 0.04 + 0.12 * random.fraction()])
            .collect();
        let [centre_y, centre_x, width] = towns[0];
        let edge = 0.15 + 0.35 * random.fraction();
        let weight = |place: usize| {
            let y = (place / side) as f64 / side as f64;
            let x = (place % side) as f64 / side as f64;
            let town =
                |&[down, right, width]: &[f64; 3]| (-((y - down).hypot(x - right) / width).powi(2)).exp();
            match self {
                Self::Skewed => random.normal().exp(),
                Self::Clustered => 1.0 + 20.0 * towns.iter().map(town).sum::<f64>(),
                Self::Layered if y < edge => 10.0,
                Self::Ringed if ((y - centre_y).hypot(x - centre_x) - edge).abs() < width => 10.0,
                Self::Layered | Self::Ringed => 1.0,
            }
        };
        (0..side * side).map(weight).collect()
    }
}

/// The group of each place. The groups are equal runs of a path that goes down and up the columns of each band of rows.
fn in_bands(side: usize, k: usize, bands: usize) -> Vec<usize> {
    let mut plan = vec![0; side * side];
    let mut step = 0;
    for band in 0..bands {
        let rows = band * side / bands..(band + 1) * side / bands;
        // Each band ends at the bottom of its last column, and the next one begins below that.
        for along in 0..side {
            let col = if band % 2 == 0 { along } else { side - 1 - along };
            let is_downwards = (side - along) % 2 == 1;
            for row in rows.clone() {
                let row = if is_downwards { row } else { rows.start + rows.end - 1 - row };
                plan[row * side + col] = step * k / (side * side);
                step += 1;
            }
        }
    }
    plan
}

/// The weights as whole numbers, scaled within each group of the plan so that all groups hold the same.
fn levelled(weights: &[f64], plan: &[usize], k: usize) -> Vec<u32> {
    let mut held = vec![0.0; k];
    for (weight, &group) in weights.iter().zip(plan) {
        held[group] += weight;
    }
    let share = 1000.0 * (weights.len() / k) as f64;
    weights.iter().zip(plan).map(|(weight, &group)| (weight * share / held[group]).round() as u32).collect()
}

fn by_node(values: &[u32], nodes: &[u32]) -> Vec<u32> {
    let mut moved = vec![0; values.len()];
    for (&value, &node) in values.iter().zip(nodes) {
        moved[node as usize] = value;
    }
    moved
}
