//! Reads a picture back, the way a viewer would paint it.

/// The text between each `start` and the next `end`.
pub fn all_between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

pub fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> &'a str {
    all_between(text, start, end).next().unwrap_or_else(|| panic!("no {start}"))
}

/// A group's outline, or that of several with one fill.
pub struct Path<'a> {
    pub fill: &'a str,
    pub name: Option<&'a str>,
    data: &'a str,
}

pub fn paths(svg: &str) -> Vec<Path<'_>> {
    let path = |line| Path {
        fill: between(line, "fill=\"", "\""),
        name: all_between(line, "<title>", "<").next(),
        data: between(line, " d=\"", "\""),
    };
    svg.lines().filter(|line| line.starts_with("<path fill")).map(path).collect()
}

impl Path<'_> {
    /// The cells inside, in reading order, by the nonzero rule. Cells must not be stretched.
    pub fn cells(&self) -> Vec<(usize, usize)> {
        // Row, column and direction of each step up or down.
        let mut crossings = Vec::new();
        for ring in all_between(self.data, "M", "z") {
            let mut numbers = ring.split([' ', 'h', 'v']).map(|number| number.parse::<i64>().unwrap());
            let start = (numbers.next().unwrap(), numbers.next().unwrap());
            let (mut x, mut y) = start;
            let mut cross = |x, from: i64, to: i64| {
                crossings.extend((from.min(to)..from.max(to)).map(|row| (row, x, (to - from).signum())));
            };
            for (command, run) in ring.matches(['h', 'v']).zip(numbers) {
                if command == "h" {
                    x += run;
                } else {
                    cross(x, y, y + run);
                    y += run;
                }
            }
            assert_eq!(x, start.0, "a loop closes with a vertical side");
            cross(x, y, start.1);
        }
        crossings.sort_unstable();
        let mut cells = Vec::new();
        let mut winding = 0;
        for pair in crossings.windows(2) {
            let (row, from, direction) = pair[0];
            winding += direction;
            if winding != 0 {
                cells.extend((from..pair[1].1).map(|col| (row as usize, col as usize)));
            }
        }
        cells
    }

    /// The length of the stroke, in sides of cells.
    pub fn length(&self) -> usize {
        let length_of = |ring: &str| {
            let runs = ring.split(['h', 'v']).skip(1).map(|run| run.parse::<isize>().unwrap());
            let closing: isize =
                ring.matches(['h', 'v']).zip(runs.clone()).filter(|run| run.0 == "v").map(|run| run.1).sum();
            runs.map(isize::unsigned_abs).sum::<usize>() + closing.unsigned_abs()
        };
        all_between(self.data, "M", "z").map(length_of).sum()
    }
}

/// The texts of a class, each with the cell that it stands on. Cells must not be stretched.
pub fn texts<'a>(svg: &'a str, class: &str) -> Vec<((usize, usize), &'a str)> {
    let side: f64 = between(svg, "scale(", ")").parse().unwrap();
    let Some((_, rest)) = svg.split_once(&format!("class=\"{class}\"")) else { return Vec::new() };
    let text = |line| {
        let at = |start| (between(line, start, "\"").parse::<f64>().unwrap() / side) as usize;
        ((at(" y=\""), at(" x=\"")), between(line, "\">", "<"))
    };
    rest.lines().skip(1).take_while(|line| line.starts_with("<text")).map(text).collect()
}

/// The fill, name and text of each entry of the legend.
pub fn legend(svg: &str) -> Vec<(&str, &str, &str)> {
    let entry = |line| {
        (between(line, "fill=\"", "\""), between(line, "middle\">", "<"), between(line, "y=\"14\">", "<"))
    };
    let lines = svg.split_once("class=\"legend\"").unwrap().1.lines();
    lines.filter(|line| line.contains("<rect")).map(entry).collect()
}
