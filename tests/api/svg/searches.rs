//! Pictures with a search's hexagons, pins, links and walls.

use equipart::connectivity::{components, is_connected};
use equipart::{Adjacency, Cell, Partition, Search, Wrap};
use itertools::Itertools;
use proptest::prelude::*;

use super::drawing::{all_between, between, legend};
use super::{keyed, labellings, names_of};

pub type Point = (f64, f64);

const HEXAGONS: [Adjacency; 5] = [
    Adjacency::HexOddRows,
    Adjacency::HexEvenRows,
    Adjacency::HexOddColumns,
    Adjacency::HexEvenColumns,
    Adjacency::HexAxial,
];

fn search_of(partition: &Partition) -> Search {
    Search::new(partition.grid(), partition.groups().len())
}

fn numbers(data: &str) -> impl Iterator<Item = f64> {
    data.split(|c: char| c == ' ' || c.is_alphabetic()).filter_map(|number| number.parse().ok())
}

/// The sides of a group's outline, in pixels. They must be those of hexagons.
fn sides(svg: &str, name: &str) -> Vec<(Point, Point)> {
    let unit: f64 = between(svg, "scale(", ")").parse().unwrap();
    let line = svg.lines().find(|line| line.contains(&format!("<title>{name}<"))).unwrap();
    let ring_sides = |ring| {
        let mut numbers = numbers(ring).map(|number| number * unit);
        let mut corners: Vec<Point> = vec![numbers.next_tuple().unwrap()];
        for command in str::matches(ring, ['h', 'v', 'l']) {
            let (x, y) = corners[corners.len() - 1];
            let mut run = |other| if command == other { 0.0 } else { numbers.next().unwrap() };
            corners.push((x + run("v"), y + run("h")));
        }
        corners.into_iter().circular_tuple_windows().collect_vec()
    };
    all_between(between(line, " d=\"", "\""), "M", "z").flat_map(ring_sides).collect()
}

/// The numbers of each stroke of a class.
pub fn strokes(svg: &str, class: &str) -> Vec<Vec<f64>> {
    let lines = svg.lines().filter(|line| line.starts_with(&format!("<path class=\"{class}\"")));
    let strokes = lines.flat_map(|line| between(line, " d=\"", "\"").split('M').skip(1));
    strokes.map(|stroke| numbers(stroke).collect()).collect()
}

/// Where the texts of a class stand.
fn spots(svg: &str, class: &str) -> Vec<Point> {
    let lines = svg.split_once(&format!("class=\"{class}\"")).unwrap().1.lines().skip(1);
    let spot = |line| [" x=\"", " y=\""].map(|start| between(line, start, "\"").parse().unwrap()).into();
    lines.take_while(|line| line.starts_with("<text")).map(spot).collect()
}

pub fn distance(one: Point, other: Point) -> f64 {
    (one.0 - other.0).hypot(one.1 - other.1)
}

fn encloses(sides: &[(Point, Point)], (x, y): Point) -> bool {
    let crosses = |&&(from, to): &&(Point, Point)| {
        (from.1 < y) != (to.1 < y) && x < from.0 + (y - from.1) / (to.1 - from.1) * (to.0 - from.0)
    };
    sides.iter().filter(crosses).count() % 2 == 1
}

fn cells() -> impl Strategy<Value = (usize, usize)> {
    let index = || prop_oneof![20 => 0..6_usize, 1 => Just(usize::MAX)];
    (index(), index())
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_plain_search_draws_the_plain_picture(partition in labellings()) {
        assert_eq!(search_of(&partition).to_svg(&partition), partition.to_svg());
    }

    #[test]
    fn hexagons_share_a_side_with_their_neighbours(partition in labellings(), layout in 0..5_usize) {
        prop_assume!(partition.grid().total() > 0);
        let adjacency = HEXAGONS[layout];
        let grid = partition.grid();
        let svg = search_of(&partition).adjacency(adjacency).to_svg(&partition);
        let values = spots(&svg, "values");
        let mut pieces = 0;
        for (group, name) in partition.groups().zip(names_of(&partition)) {
            let sides = sides(&svg, &name);
            let touch = |&(one, other): &(Cell, Cell)| one < other && is_connected([one, other], adjacency);
            let inner = group.cells().cartesian_product(group.cells()).filter(touch).count();
            assert_eq!(sides.len(), 6 * group.len() - 2 * inner);
            assert!(sides.iter().all(|side| (distance(side.0, side.1) - 27.5).abs() < 0.5));
            for (cell, &spot) in grid.cells().zip(&values) {
                assert_eq!(encloses(&sides, spot), partition.group_of(cell) == Some(group.number()));
            }
            pieces += components(group.cells(), adjacency).len();
        }
        assert_eq!(spots(&svg, "names").len(), pieces);
    }

    #[test]
    fn any_rules_are_drawn_on_any_partition(
        partition in labellings(),
        layout in 0..7_usize,
        wrap in prop::sample::select(&[Wrap::Horizontal, Wrap::Vertical, Wrap::Both][..]),
        links in prop::collection::vec((cells(), cells()), 0..20),
        walls in prop::collection::vec((cells(), cells()), 0..40),
        pin in (cells(), cells()),
    ) {
        let adjacency = [&HEXAGONS[..], &[Adjacency::Four, Adjacency::Eight]].concat()[layout];
        let search = Search::new(&"1".parse().unwrap(), 1).adjacency(adjacency).wrap(wrap);
        let svg = search.links(links.clone()).walls(walls).pin(pin.0, pin.1.0).to_svg(&partition);
        assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN") && !svg.contains("inf"));
        assert_eq!(strokes(&svg, "pins").len(), partition.group_of(pin.0).iter().len());
        let legend = legend(&svg);
        for (one, other) in links {
            if let Some((one, other)) = partition.group_of(one).zip(partition.group_of(other)) {
                assert_eq!(one == other, legend[one].0 == legend[other].0);
            }
        }
    }
}

#[test]
fn groups_that_meet_over_a_joined_edge_differ_in_fill() {
    for cols in 2..40 {
        let stripes = keyed(2, cols, |_, col| Some(col));
        for adjacency in [Adjacency::Four, Adjacency::HexOddRows, Adjacency::HexAxial] {
            let svg = search_of(&stripes).adjacency(adjacency).wrap(Wrap::Horizontal).to_svg(&stripes);
            assert!(legend(&svg).iter().circular_tuple_windows().all(|(one, other)| one.0 != other.0));
            assert!(svg.contains("The left edge joins the right."));
        }
    }
}

#[test]
fn a_wall_stands_where_its_cells_meet() {
    let partition = keyed(3, 3, |_, _| Some(0));
    let middles = |search: &Search, wall: ((usize, usize), (usize, usize))| {
        let strokes = strokes(&search.clone().walls([wall]).to_svg(&partition), "walls");
        let in_half_cells =
            |ends: &Vec<f64>| [0, 1].map(|axis| ((ends[axis] + ends[axis + 2]) / 48.0).round() as i32);
        strokes.iter().map(in_half_cells).collect_vec()
    };
    let four = search_of(&partition);
    let eight = four.clone().adjacency(Adjacency::Eight);
    let torus = four.clone().wrap(Wrap::Both);
    assert_eq!(middles(&four, ((0, 1), (0, 0))), [[2, 1]]);
    assert_eq!(middles(&eight, ((0, 0), (1, 1))), [[2, 2]]);
    assert_eq!(middles(&torus, ((1, 0), (1, 2))), [[0, 3], [6, 3]]);
    assert_eq!(middles(&eight.wrap(Wrap::Both), ((0, 0), (2, 2))), [[0, 0], [6, 6]]);
    assert!(middles(&four, ((0, 0), (1, 1))).is_empty() && middles(&four, ((1, 0), (1, 2))).is_empty());
}

#[test]
fn a_wall_between_hexagons_is_the_side_that_they_share() {
    let partition = keyed(4, 4, |row, col| Some(4 * row + col));
    let names = names_of(&partition);
    for (adjacency, one, other) in itertools::iproduct!(HEXAGONS, [5, 10], 0..16) {
        let [a, b] = [one, other].map(|index| (index / 4, index % 4));
        let svg = search_of(&partition).adjacency(adjacency).walls([(a, b)]).to_svg(&partition);
        let walls = strokes(&svg, "walls");
        assert_eq!(walls.len(), usize::from(a != b && is_connected([a, b], adjacency)));
        for (wall, group) in itertools::iproduct!(&walls, [one, other]) {
            let is_corner =
                |x, y| sides(&svg, &names[group]).iter().any(|side| distance(side.0, (x, y)) < 0.2);
            assert!(is_corner(wall[0], wall[1]) && is_corner(wall[2], wall[3]));
        }
    }
}

#[test]
fn links_are_solid_within_a_group_and_stay_on_the_page() {
    let partition: Partition = "1a 1b 1a 1b 1a 1b".parse().unwrap();
    let links = [(0, 2), (2, 0), (3, 3), (1, 3), (0, 4), (0, 5)].map(|(one, other)| ((0, one), (0, other)));
    let search = search_of(&partition).links(links).walls([((0, 4), (0, 0))]);
    let svg = search.to_svg(&partition);
    assert_eq!(["links", "cut-links", "walls"].map(|class| strokes(&svg, class).len()), [2, 2, 1]);
    let top = numbers(between(&svg, "translate(", ")")).nth(1).unwrap();
    assert!(strokes(&svg, "cut-links").iter().all(|arc| top + (arc[1] + 2.0 * arc[3] + arc[5]) / 4.0 > 0.0));
}

#[test]
fn a_pin_has_the_fill_that_it_asks_for() {
    let partition: Partition = "1a 1b".parse().unwrap();
    let svg = search_of(&partition).pin((0, 0), 1).to_svg(&partition);
    assert_eq!(between(&svg, "class=\"pins\" fill=\"", "\""), legend(&svg)[1].0);
    assert!(strokes(&svg, "pins")[0][0] < 48.0);
}

#[test]
fn what_is_not_on_the_grid_is_left_out() {
    let partition: Partition = "1a # 1b".parse().unwrap();
    let pairs = [((0, 0), (0, 1)), ((0, 2), (0, 3))];
    let search = search_of(&partition).links(pairs).walls(pairs).pin((0, 1), 0).pin((1, 0), 0);
    assert_eq!(search.to_svg(&partition), partition.to_svg());
    let hexagons = search.adjacency(Adjacency::HexOddRows);
    assert_eq!(hexagons.clone().wrap(Wrap::Vertical).to_svg(&partition), hexagons.to_svg(&partition));
}
