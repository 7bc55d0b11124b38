//! A grid's partition in colour, for a terminal.

use std::env;
use std::fmt::Write;

use equipart::Partition;

/// Light backgrounds among a terminal's 256 colours, which differ in more than red against green.
const BACKGROUNDS: [u8; 8] = [214, 117, 228, 175, 79, 252, 105, 173];

/// Whether a terminal should get colours: see <https://no-color.org>.
pub fn wants_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The partition's text, with each group on a background.
pub fn coloured(partition: &Partition) -> String {
    let backgrounds = backgrounds(partition);
    let mut labels = partition.labels();
    let mut text = String::new();
    for line in partition.to_string().lines() {
        let mut rest = line;
        for label in labels.by_ref().take(partition.grid().cols()) {
            // A cell is its padding, its word, and the space after it.
            let word = rest.len() - rest.trim_start().len();
            let end = rest[word..].find(' ').map_or(rest.len(), |space| word + space + 1);
            let style = label.map_or("0".to_owned(), |group| format!("30;48;5;{}", backgrounds[group]));
            let _ = write!(text, "\x1b[{style}m{}", &rest[..end]);
            rest = &rest[end..];
        }
        text.push_str(" \x1b[0m\n");
    }
    text.pop();
    text
}

/// By group: a background that no earlier neighbour has, as long as there is one.
fn backgrounds(partition: &Partition) -> Vec<u8> {
    let mut chosen = Vec::new();
    for (number, group) in partition.groups().enumerate() {
        let sides = group.cells().flat_map(|cell| {
            let row = cell.row;
            let col = cell.col;
            [(row.wrapping_sub(1), col), (row, col.wrapping_sub(1)), (row, col + 1), (row + 1, col)]
        });
        let taken: Vec<u8> =
            sides.filter_map(|cell| chosen.get(partition.group_of(cell)?).copied()).collect();
        let mut choices =
            BACKGROUNDS.into_iter().cycle().skip(number % BACKGROUNDS.len()).take(BACKGROUNDS.len());
        chosen.push(choices.find(|choice| !taken.contains(choice)).unwrap_or(BACKGROUNDS[0]));
    }
    chosen
}
