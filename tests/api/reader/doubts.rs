//! Rows that must not vanish, and labels and totals that must not become cells.

use equipart::grid::{Blanks, DecimalMark, Reader};
use equipart::{Error, Grid};

use super::{SQUARE, reads, refuses};

const SEPARATORS: [&str; 5] = [",", ";", "\t", "|", " "];

fn labelled() -> Reader {
    Reader::new().header(true).row_labels(true)
}

#[test]
fn a_named_row_of_words_is_a_row() {
    for (separator, at) in SEPARATORS.into_iter().flat_map(|separator| [0, 1, 2].map(|at| (separator, at))) {
        let mut rows = vec!["mid,1,2", "south,4,5"];
        let mut cells = vec!["1 2", "4 5"];
        rows.insert(at, "north,closed,closed");
        cells.insert(at, "# #");
        for end in ["\n", "\r\r\n"] {
            let file = format!("name,a,b{end}{}", rows.join(end)).replace(',', separator);
            let line = 1 + (at + 1) * if end == "\n" { 1 } else { 2 };
            for reader in [Reader::new(), labelled()] {
                refuses(&reader, &file, (line, 7), "`no_data(\"closed\")`");
                refuses(&reader, &file.replacen("closed", "shut", 1), (line, 7), "`shut`");
                reads(&reader.no_data("closed"), &file, &cells.join("/"));
            }
        }
    }
    refuses(&Reader::new(), "north,closed,closed\nmid,1,2\nsouth,4,5", (1, 7), "`closed`");
}

#[test]
fn a_row_of_spreadsheet_errors_is_no_comment() {
    for (separator, at) in SEPARATORS.into_iter().flat_map(|separator| [0, 1, 2].map(|at| (separator, at))) {
        for error in ["#NV", "#DIV/0!", "#WERT!", "closed"] {
            let mut rows = vec!["4,7,1", "2,9,1"];
            let mut cells = vec!["4 7 1", "2 9 1"];
            rows.insert(at, "?,?,?");
            cells.insert(at, "# # #");
            let file = rows.join("\n").replace(',', separator).replace('?', error);
            refuses(&Reader::new(), &file, (at + 1, 1), &format!("`no_data(\"{error}\")`"));
            reads(&Reader::new().no_data(error), &file, &cells.join("/"));
        }
    }
    refuses(&Reader::new().blanks(Blanks::Holes), "4;7;1\n#NV;;\n2;9;1", (2, 1), "`#NV`");
    refuses(&Reader::new(), "4,\n#NV,\n2,", (2, 1), "`#NV`");
}

#[test]
fn a_column_of_one_word_is_no_column_of_labels() {
    for word in ["closed", "#NV"] {
        let file = format!("a,b,c\n{word},4,7\n{word},2,9");
        refuses(&Reader::new(), &file, (2, 1), "`row_labels(true)`");
        reads(&Reader::new().row_labels(true), &file, SQUARE);
        reads(&Reader::new().no_data(word), &file, "# 4 7 / # 2 9");
    }
}

#[test]
fn a_number_as_a_title_is_not_the_stated_header() {
    for file in ["2024\n10,20,30\n4,7,1\n2,9,1", "2024,,\n10,20,30\n4,7,1", "2024\n10,20\n4,7"] {
        refuses(&Reader::new().header(true), file, (1, 1), "delete a title");
    }
    refuses(&Reader::new().header(true), "Sales by block\n2020 2021 2022\n4 7 1", (1, 1), "delete a title");
}

#[test]
fn an_index_or_a_header_of_numbers() {
    for separator in &SEPARATORS[..4] {
        for (file, option, cells) in [
            ("0,40,70\n1,20,90\n2,50,10", "row_labels", "40 70 / 20 90 / 50 10"),
            ("0,4,7\n1,2,9\n2,5,1", "row_labels", "4 7 / 2 9 / 5 1"),
            ("0,2020,7\n1,2021,9\n2,2022,1\n3,2023,5", "row_labels", "2020 7 / 2021 9 / 2022 1 / 2023 5"),
            ("2020,4,7\n2021,2,9", "row_labels", SQUARE),
            ("1,2,3\n40,70,10\n20,90,30", "header", "40 70 10 / 20 90 30"),
            ("2020,2021\n4,7\n2,9", "header", SQUARE),
            ("2000,2010\n4,7\n2,9", "header", SQUARE),
            ("15,45,75,105,135\n4,7,1,2,9", "header", "4 7 1 2 9"),
        ] {
            let told = |is_label| match option {
                "header" => Reader::new().header(is_label),
                _ => Reader::new().row_labels(is_label),
            };
            let saved = file.replace(',', separator);
            refuses(&Reader::new(), &saved, (1, 1), &format!("`{option}(true)`"));
            refuses(&Reader::new(), &saved, (1, 1), &format!("`{option}(false)`"));
            reads(&told(true), &saved, cells);
            reads(&told(false), &saved, file);
            reads(&Reader::new(), file.replace(',', " "), file);
        }
    }
}

#[test]
fn the_first_message_names_every_option() {
    let indexed = "0,1,2,3,4\n1,40,70,10,30\n2,20,90,30,50\n3,50,10,80,20";
    for option in ["`header(true)`", "`header(false)`", "`row_labels(true)`", "`row_labels(false)`"] {
        refuses(&Reader::new(), indexed, (1, 1), option);
    }
    reads(&labelled(), indexed, "40 70 10 30 / 20 90 30 50 / 50 10 80 20");
    reads(&Reader::new().header(false).row_labels(false), indexed, indexed);

    let long = "0,1,2\n0,0,40\n0,1,70\n1,0,20\n1,1,90";
    refuses(&Reader::new(), long, (1, 1), "`long(true)`");
    reads(&Reader::new().header(true).long(true), long, "40 70 / 20 90");
    refuses(
        &Reader::new(),
        ",100,200\n500,4,7\n400,2,9",
        (1, 1),
        "`header(false)` and `blanks(Blanks::Holes)`",
    );
}

#[test]
fn a_number_with_a_remark_is_no_note() {
    for separator in SEPARATORS {
        for last in [
            "7 (est)",
            "7 (est),",
            "7.5 (est)",
            "7 rough guess here",
            "7est",
            "~7 (est)",
            "-7 (est)",
            "\"7 (est)\"",
        ] {
            let file = format!("3,4\n5,6\n{last}").replace(',', separator);
            let read = Reader::new().decimals(1).read(file.as_bytes());
            assert!(matches!(read, Err(Error::Text { line: 3, .. })), "{file:?} gave {read:?}");
        }
        reads(&Reader::new(), "4,7\n2,9\n1) rough guess here".replace(',', separator), SQUARE);
    }
    refuses(&Reader::new(), "7 (est)\n3,4\n5,6", (1, 1), "`7 (est)`");
}

#[test]
fn names_in_capitals() {
    for name in ["GROUP", "KM"] {
        reads(&Reader::new(), format!("{name}\n4\n17"), "4,/17,");
        reads(&Reader::new(), format!("{name},POP\n4,7\n2,9"), SQUARE);
        reads(&Reader::new().long(true), format!("ROW,COL,{name}\n0,0,4\n0,1,7"), "4 7");
        let column = format!("{name}\n12\n34");
        refuses(&Reader::new(), &column, (2, 1), "`header(true)`");
        reads(&Reader::new().header(true), &column, "12,/34,");
    }
}

#[test]
fn an_index_under_a_name_like_the_others() {
    let file = "V1,V2,V3\n0,40,70\n1,20,90\n2,50,10";
    refuses(&Reader::new(), file, (2, 1), "`row_labels(true)`");
    reads(&Reader::new().row_labels(true), file, "40 70 / 20 90 / 50 10");
}

#[test]
fn a_row_of_blanks_that_is_named_by_a_time() {
    let holes = Reader::new().blanks(Blanks::Holes);
    let rows = "time,a,b\n10:00 am,4,7\n11:00 am,2,9";
    refuses(&holes.clone().row_labels(true), &format!("{rows}\n12:00 pm,,"), (4, 1), "a row or a note");
    reads(&holes.row_labels(true), format!("{rows}\nSource: census,,"), SQUARE);
}

#[test]
fn typed_grids_may_count_and_add_up() {
    for file in [
        "1,2,3\n4,5,6\n7,8,9",
        "1,4,7\n2,5,8\n3,6,9",
        "1,2,3,4\n5,6,7,8\n9,10,11,12\n13,14,15,16",
        "1,2,3\n2,3,1\n3,1,2",
        "1,2\n3,4",
        "1,1\n1,1\n2,2",
        "1 2 3 4\n40 70 10 20",
        "400 700 100\n200 900 300\n600 1600 400",
        "0 0 4\n0 1 17\n1 0 2\n1 1 9",
    ] {
        reads(&Reader::new(), file, file);
    }
    let places: Grid = "15 45 1 / 45 45 2 / 15 15 3 / 45 15 4".parse().unwrap();
    assert_eq!(Reader::new().read(places.to_string().as_bytes()), Ok(places));
}

#[test]
fn totals_show_in_the_arithmetic() {
    for separator in SEPARATORS {
        for (file, line, cells) in [
            ("name,a,b\nnorth,4,7\nsouth,2,9\nTotal_Result,6,16", 4, "4 7 / 2 9 / 6 16"),
            ("name,a,b\nnorth,4,7\nsouth,2,9\n\n合計,6,16", 5, "4 7 / 2 9 / 6 16"),
            ("name,a,b\nnorth,4,7\nsouth,2,9\nZwischensumme,6,16\neast,1,1", 4, "4 7 / 2 9 / 6 16 / 1 1"),
            ("name,a,b\nUganda,6,16\nnorth,4,7\nsouth,2,9", 2, "6 16 / 4 7 / 2 9"),
            ("east,west,Razem\n4,2,6\n7,9,16", 2, "4 2 6 / 7 9 16"),
            ("name,a,b\nnorth,4,7\nSubtotal,4,7", 3, "4 7 / 4 7"),
        ] {
            let file = file.replace(',', separator);
            refuses(&Reader::new(), &file, (line, 1), "`keep_totals(true)`");
            reads(&Reader::new().keep_totals(true), &file, cells);
        }
    }
    let file = "name,a,b\nnorth,4,7\nsouth,2,9\nTotal Result,6,16";
    for reader in [Reader::new(), labelled()] {
        refuses(&reader, file, (4, 1), "totals");
    }
    refuses(&Reader::new(), "name,a\nnorth,4\nsouth,2\nTotal Result,6", (4, 1), "totals");
    refuses(&Reader::new(), "40,70\n20,90\n60,160", (3, 1), "totals");
    refuses(&Reader::new().decimals(2), "a,b\n1.334,2.5\n1.334,4.5\n2.668,7.0\n", (4, 1), "totals");
}

#[test]
fn a_column_with_decimal_commas() {
    let reader = Reader::new().decimals(1);
    refuses(&reader, "1,5\n2,5", (1, 1), "`decimal_mark(DecimalMark::Comma)`");
    refuses(&reader, "value\n1,5\n2\n2,5", (2, 1), "`decimal_mark(DecimalMark::Comma)`");
    reads(&reader.clone().decimal_mark(DecimalMark::Comma), "1,5\n2,5", "15,/25,");
    reads(&reader.clone().decimal_mark(DecimalMark::Point), "1,5\n2,5", "10 50 / 20 50");
    reads(&reader, "a,b\n1,5\n2,5", "10 50 / 20 50");
}

#[test]
fn matrix_market_is_refused_by_name() {
    for body in ["coordinate integer general\n2 2 2\n1 1 4\n2 2 9", "array real general\n2 1\n4\n7"] {
        refuses(&Reader::new(), &format!("%%MatrixMarket matrix {body}"), (1, 1), "MatrixMarket");
    }
}

#[test]
fn rows_far_down_are_held_to_the_same_rules() {
    let holes = Reader::new().blanks(Blanks::Holes);
    let file = "4,7,,,\n".repeat(300) + "2,9,,1,\n5,5,,";
    let cells = "4 7 # #\n".repeat(300) + "2 9 # 1\n5 5 # #";
    reads(&holes, &file, &cells);
    let named = "north,4,7\nsouth,2,9\n".repeat(150);
    refuses(&holes, &format!("{named}3,1,1"), (301, 1), "could be a cell");
    refuses(&holes, &format!("{named}east,1"), (301, 1), "1 cell");
    refuses(&holes, &format!("{named}End of report,,"), (301, 1), "a row or a note");
    refuses(&Reader::new(), &("\t4.0\t7\n".repeat(300) + "1\t2\t9"), (301, 1), "could be a cell");
}
