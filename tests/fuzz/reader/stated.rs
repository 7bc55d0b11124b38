//! Random tables whose labels look like cells, with a reader that is told their layout.

use equipart::Grid;
use equipart::grid::{Blanks, DecimalMark, Reader};

use crate::common::generate::Random;

#[derive(Debug)]
pub struct Stated {
    pub text: String,
    pub reader: Reader,
    pub grid: Grid,
}

impl Stated {
    pub fn new(random: &mut Random) -> Self {
        let rows = 1 + random.below(4);
        let cols = 2 + random.below(3);
        let top = random.pick(&[2, 9, 5000]);
        let holes = random.pick(&[2, 5, 1000]);
        // One value in the last column, which would otherwise be padding.
        let kept = (random.below(rows), cols - 1).into();
        let value = |cell| (cell == kept || !random.one_in(holes)).then(|| random.up_to(top) as u32);
        let grid = Grid::from_fn(rows, cols, value).unwrap();

        let separator = random.pick(&[",", ";", "\t", " "]);
        let hole = random.pick(&["#", "-9999", "void", "-", if separator == " " { "NA" } else { "" }]);
        let (mark, symbol) = random.pick(&[(DecimalMark::Point, '.'), (DecimalMark::Comma, ',')]);
        let [has_header, has_labels, is_long] = [2, 2, 4].map(|odds| random.one_in(odds));
        let quote = if separator == "," && symbol == ',' { "\"" } else { "" };
        let spell = |row, col| match grid.get((row, col)) {
            Some(value) => format!("{quote}{}{symbol}{:03}{quote}", value / 1000, value % 1000),
            None => hole.to_owned(),
        };
        let mut lines: Vec<Vec<String>> = if is_long {
            let line = |at: usize| {
                vec![(at / cols + 7).to_string(), (at % cols).to_string(), spell(at / cols, at % cols)]
            };
            (0..rows * cols).rev().map(line).collect()
        } else {
            (0..rows).map(|row| (0..cols).map(|col| spell(row, col)).collect()).collect()
        };
        if has_header {
            let prefix = random.pick(&["", "202", "V"]);
            lines.insert(0, (0..lines[0].len()).map(|col| format!("{prefix}{col}")).collect());
        }
        if has_labels {
            for (row, line) in lines.iter_mut().enumerate() {
                line.insert(0, if row == 0 && has_header { "block".to_owned() } else { row.to_string() });
            }
        }
        let lines: Vec<_> = lines.iter().map(|line| line.join(separator)).collect();
        let text = random.pick(&["", "", "Sales\n"]).to_owned() + &lines.join(random.pick(&["\n", "\r\n"]));
        let reader = Reader::new().header(has_header).row_labels(has_labels).long(is_long).keep_totals(true);
        Self { text, reader: reader.decimals(3).decimal_mark(mark).no_data(hole).blanks(Blanks::Holes), grid }
    }
}
