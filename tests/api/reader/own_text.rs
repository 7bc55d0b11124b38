//! The reader agrees with `Grid::from_str`.

use equipart::Grid;
use equipart::grid::{Blanks, Reader};
use proptest::prelude::*;

use super::reads;

#[test]
fn typed_grids() {
    for text in [
        "156790809",
        "12/34",
        "#.#\n...\n",
        "0 1 2\n3 4 5",
        "0,1,2/3,4,5",
        "12,/34,",
        "1,2;3\n4 5\t6",
        "1, 2, 3,\n4, 5, 6",
        "\t1\t2\n\t3\t4\n",
        "# 1 2\n# # #",
        "7",
        "#\n\t1",
        "12\n\t34\n\t56",
        "1\t,2\n3,\t4",
        "234/0.1",
    ] {
        reads(&Reader::new(), text, text);
    }
}

fn readers() -> impl Strategy<Value = Reader> {
    let blanks = prop::sample::select(&[Blanks::Refuse, Blanks::Holes, Blanks::Zeros][..]);
    blanks.prop_map(|blanks| Reader::new().blanks(blanks))
}

const PIECES: [&str; 28] = [
    "0",
    "1",
    "2",
    "234",
    "#",
    ".",
    ",",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n",
    "\r",
    "/",
    "\"",
    "[",
    "]",
    "e",
    "-",
    "NA",
    "ab",
    "é",
    "\u{a0}",
    "sep=",
    "ncols 2\n",
    "nrows 1\n",
    "\u{feff}",
];

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn what_a_grid_prints_reads_back(
        (rows, cols) in (1usize..5, 1usize..5),
        values in prop::collection::vec(prop::option::of(prop_oneof![0u32..3, 0u32..1200, any::<u32>()]), 16),
        reader in readers(),
    ) {
        let grid = Grid::from_fn(rows, cols, |cell| values[cell.row * cols + cell.col]).unwrap();
        prop_assert_eq!(reader.read(grid.to_string().as_bytes()), Ok(grid));
    }

    #[test]
    fn any_text_gives_a_grid_or_a_place_in_it(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..16),
        reader in readers(),
    ) {
        let text = pieces.concat();
        if let Err(equipart::Error::Text { line, column, .. }) = reader.read(text.as_bytes()) {
            let lines = text.replace("\r\n", "\n");
            let length = lines.split(['\n', '\r']).nth(line - 1).map(|line| line.chars().count());
            prop_assert!(length.is_some_and(|length| column <= length + 1));
        }
    }
}
