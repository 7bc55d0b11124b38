//! Which families are made at which sizes.

use equipart::Grid;

use super::families::Family::{
    self, Checker, Count, Evens, Halves, Outliers, Planted, Random, Rings, Shuffled, Slope, Sparse, Times,
    Wide,
};
use super::families::Shape;
use super::instance::Instance;
use super::random;

/// A tier, its families, and the columns, rows and k at which each is made.
type Rungs = (&'static str, &'static [Family], &'static [(usize, usize, usize)]);

const DIGITS: &[Family] = &[Random, Planted, Slope, Sparse];

#[rustfmt::skip]
const LADDER: &[Rungs] = &[
    ("small", &[Random, Planted, Slope, Sparse, Wide], &[
        (5, 5, 5), (6, 6, 3), (6, 6, 6), (6, 6, 9), (7, 7, 7), (8, 8, 2), (8, 8, 4), (8, 8, 8), (8, 8, 16),
    ]),
    ("medium", DIGITS, &[
        (9, 9, 3), (9, 9, 9), (10, 10, 5), (10, 10, 10), (10, 10, 20),
        (11, 11, 11), (12, 12, 12), (12, 12, 18), (12, 12, 24), (14, 14, 14),
    ]),
    ("large", DIGITS, &[
        (15, 15, 25), (16, 16, 16), (18, 18, 18), (20, 20, 4), (20, 20, 25), (26, 26, 2), (26, 26, 26),
    ]),
    ("many", &[Random, Planted], &[
        (100, 100, 5000), (30, 30, 300), (20, 20, 100), (20, 20, 80),
        (18, 18, 54), (24, 24, 72), (40, 25, 100), (60, 60, 180),
    ]),
    ("needle", &[Wide], &[
        (9, 9, 9), (10, 10, 10), (12, 12, 12), (14, 14, 14), (10, 10, 5), (20, 20, 2), (30, 30, 3),
    ]),
    ("raster", &[Random, Slope, Sparse], &[(50, 50, 10), (100, 100, 25), (200, 120, 16)]),
    ("typed", &[Count], &[(8, 8, 4), (10, 10, 5), (12, 12, 6), (16, 16, 8), (20, 20, 4)]),
    ("typed", &[Shuffled], &[(8, 8, 8), (10, 10, 10), (12, 12, 12), (16, 16, 16), (20, 20, 20)]),
    ("typed", &[Checker], &[(12, 12, 6), (20, 20, 10)]),
    ("typed", &[Halves], &[(10, 10, 5), (20, 20, 10)]),
    ("typed", &[Times], &[(12, 12, 4), (20, 20, 10)]),
    ("typed", &[Rings], &[(12, 12, 4), (16, 16, 8)]),
    ("typed", &[Evens], &[(12, 12, 4), (26, 26, 2)]),
    ("typed", &[Outliers], &[(16, 16, 8), (26, 26, 13)]),
];

/// Each size has about ten times the cells of the one before.
const MILLION: &[Rungs] =
    &[("million", &[Random, Slope], &[(315, 315, 25), (1000, 1000, 25), (3160, 3160, 25)])];

pub fn ladder(seed: &str) -> Vec<Instance> {
    instances(LADDER, seed)
}

pub fn million(seed: &str) -> Vec<Instance> {
    instances(MILLION, seed)
}

fn instances(table: &[Rungs], seed: &str) -> Vec<Instance> {
    let mut instances = Vec::new();
    for &(tier, families, shapes) in table {
        for &(cols, rows, k) in shapes {
            for &family in families {
                let name = format!("{}-{cols}x{rows}-k{k}", family.name());
                // A stream for each name: filtering or adding rungs changes no other grid.
                let stream = format!("{seed}/{name}");
                let source = Box::new(move || {
                    let values = family.values(&mut random::Random::new(&stream), Shape { cols, rows, k });
                    Ok(Grid::from_fn(rows, cols, |cell| Some(values[cell.row * cols + cell.col]))?)
                });
                instances.push(Instance { name, tier: tier.to_owned(), k, known: family.known(), source });
            }
        }
    }
    instances
}
