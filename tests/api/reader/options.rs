//! Files that could mean two grids, and the options that settle them.

use equipart::grid::{Blanks, DecimalMark, Reader};

use super::{SQUARE, reads, refuses};

fn labelled() -> Reader {
    Reader::new().header(true).row_labels(true)
}

#[test]
fn coordinates_around_the_cells() {
    let file = ",100,200\n500,4,7\n400,2,9";
    let holes = Reader::new().blanks(Blanks::Holes);
    refuses(&holes, file, (1, 1), "`header(true)` and `row_labels(true)`");
    refuses(&holes.clone().row_labels(true), file, (1, 1), "`header(true)`");
    refuses(&holes, ",100,200\n500,4,\n400,2,9", (1, 1), "`header(true)`");
    reads(&labelled().blanks(Blanks::Holes), file, SQUARE);
    reads(&holes.clone().header(false), file, "# 100 200 / 500 4 7 / 400 2 9");
    reads(&holes, ",1,5,2\n3,4,7,1\n8,2,9,3", "# 1 5 2 / 3 4 7 1 / 8 2 9 3");
}

#[test]
fn a_stated_header_is_one_line_and_never_a_row_of_cells() {
    let reader = Reader::new().header(true);
    for file in [
        "a,b\n4,7\n2,9",
        "a,\n4,7\n2,9",
        "# a b\n4 7\n2 9",
        "# a,b\n4,7\n2,9",
        "10m,20m\n4,7\n2,9",
        "Sales\n2020 2021\n4 7\n2 9",
        "\"Sales\"\n2020,2021\n4,7\n2,9",
        "Sales by block,\n,\n2020,2021\n4,7\n2,9",
        "V1 V2\n1 4 7\n2 2 9",
        "2020 2021\nnorth 4 7\nsouth 2 9",
    ] {
        reads(&reader, file, SQUARE);
    }
    refuses(&reader, "New York Boston\n4 7\n2 9", (1, 1), "a title, or the header");
    refuses(&reader, "[[1, 2], [4, 7]]", (1, 1), "`header(true)`");
    refuses(&Reader::new().header(false), "a,b\n4,7\n2,9", (1, 1), "`a`");
    reads(&Reader::new().header(false), "Sales by block\n4 7\n2 9", SQUARE);
}

#[test]
fn numbers_as_row_labels() {
    let file = "block,a,b\n101,4,7\n205,2,9";
    refuses(&Reader::new(), file, (2, 1), "`row_labels(true)`");
    reads(&Reader::new().row_labels(false), file, "101 4 7 / 205 2 9");
    reads(&Reader::new().row_labels(true), file, SQUARE);
    reads(&Reader::new().row_labels(true), "101 4 7\n205 2 9", SQUARE);
    reads(&Reader::new().row_labels(false), "id,a\n4,7\n2,9", SQUARE);
    let weeks = "week,north\n1,5\n2,9\n3,4";
    refuses(&Reader::new(), weeks, (2, 1), "`row_labels(false)`");
    reads(&Reader::new().row_labels(false), weeks, "1 5 / 2 9 / 3 4");
}

#[test]
fn a_number_with_a_sign_or_a_unit_is_no_label() {
    for [one, other] in [["$4", "$2"], ["4 kg", "2 kg"], ["4.5%", "2%"]] {
        let file = format!("a,b,c\n{one},7,1\n{other},9,3");
        refuses(&Reader::new(), &file, (2, 1), "`row_labels(true)`");
        reads(&Reader::new().row_labels(true), &file, "7 1 / 9 3");
    }
    reads(&Reader::new(), "age,a\n0-9,1\n10-19,2\n20+,3", "1,/2,/3,");
}

#[test]
fn outer_rows_of_blanks() {
    let holes = Reader::new().blanks(Blanks::Holes);
    for separator in [",", ";", "\t"] {
        let file = ",,\n4,7,1\n2,9,3\n,,".replace(',', separator);
        let kept = "# # # / 4 7 1 / 2 9 3 / # # #";
        refuses(&holes, &file, (1, 1), "`header(false)`");
        reads(&Reader::new(), &file, "4 7 1 / 2 9 3");
        reads(&holes, &file[3..], "4 7 1 / 2 9 3");
        refuses(&Reader::new().blanks(Blanks::Zeros), &file[3..], (3, 1), "`header(false)`");
        reads(&holes.clone().header(false), &file, kept);
        for header in ["a,b,c\n", ",,\n1,2,3\n"] {
            reads(&holes.clone().header(true), header.replace(',', separator) + &file, kept);
        }
    }
}

#[test]
fn commas_in_quotes() {
    let file = "\"1,250\",\"2,500\"\n\"3,000\",\"1,125\"";
    let values = "1250 2500 / 3000 1125";
    reads(&Reader::new(), file, values);
    reads(&Reader::new().decimal_mark(DecimalMark::Point), file, values);
    let scaled = Reader::new().decimals(3);
    refuses(
        &scaled,
        file,
        (1, 1),
        "`decimal_mark(DecimalMark::Point)` or `decimal_mark(DecimalMark::Comma)`",
    );
    reads(&scaled.clone().decimal_mark(DecimalMark::Comma), file, values);
    reads(&scaled.decimal_mark(DecimalMark::Point), file, "1250000 2500000 / 3000000 1125000");
}

#[test]
fn a_stated_decimal_comma_separates_only_where_it_must() {
    let reader = Reader::new().decimals(1).decimal_mark(DecimalMark::Comma);
    reads(&reader, "1,5\n2,5", "15,/25,");
    reads(&reader, "1,500 200,5\n1 2", "15 2005 / 10 20");
    reads(&reader, "4,7\n\"1,5\",9", "40 70 / 15 90");
    reads(&reader, "a,b\n4,7", "40 70");
    reads(&reader, "1.000\n2.500", "10000,/25000,");
}

#[test]
fn a_no_data_value() {
    let file = "4,7\n-9999,9";
    refuses(&Reader::new(), file, (2, 1), "`no_data(\"-9999\")`");
    reads(&Reader::new().no_data("-9999"), file, "4 7 / # 9");
    reads(&Reader::new().no_data("99"), "4 99\n99 9", "4 # / # 9");
    reads(&Reader::new().no_data("-1"), "[[4, -1.0]]", "4 #");
    reads(&Reader::new().no_data("4000000000"), "4000000000 4000000001", "# 4000000001");
    reads(&Reader::new().no_data("void"), "void,VOID\n4,7\nvoid,void", "# # / 4 7 / # #");
}

#[test]
fn a_pivot_table() {
    let file = "row,0,1\n0,4,7\n1,2,9";
    refuses(&Reader::new(), file, (1, 1), "`header(true)`");
    refuses(&Reader::new(), file, (1, 1), "`row_labels(true)`");
    refuses(&Reader::new().row_labels(true), file, (1, 1), "`header(true)`");
    reads(&labelled(), file, SQUARE);
}

#[test]
fn group_numbers_that_look_like_a_header() {
    let file = "0,1,2\n0,1,2";
    reads(&Reader::new(), file, "0 1 2 / 0 1 2");
    reads(&Reader::new().header(true), file, "0 1 2");
}

#[test]
fn a_line_that_could_be_a_row_or_a_note() {
    let holes = Reader::new().blanks(Blanks::Holes);
    let doubt = "could be a row or a note";
    let named = holes.clone().row_labels(true);
    let unnamed = holes.header(true).row_labels(false);
    refuses(&unnamed, "a,b,c\n4,7,1\n2,9,3\nclosed,5,", (4, 1), "`closed`");
    refuses(&unnamed, "a,b,c\nclosed,5,\n4,7,1\n2,9,3", (2, 1), "`closed`");
    refuses(&named.clone().header(false), "West,,\nNorth,4,7\nSouth,2,9", (1, 1), doubt);
    refuses(&named, "name,a,b\nNorth,4,7\n#East,2,\nSouth,2,9", (3, 1), doubt);
    refuses(&labelled(), "name,a,b\nNorth,4,7\nSouth,2,9\nWest:,6,16", (4, 1), doubt);
    refuses(&labelled(), "name,a,b\r\nNorth,4,7\r\nSouth,2,9\r\n\r\nMean:,3,8", (5, 1), doubt);
    reads(&labelled(), "name,a,b\nNorth,4,7\nSouth,2,9\n# Mean:,3,8", SQUARE);
    reads(&labelled(), "name,a,b\nNorth:,4,7\nSouth:,2,9", SQUARE);
    reads(&named.header(false), "West,NA,NA\nNorth,4,7", "# # / 4 7");
}

#[test]
fn a_centred_title_takes_no_column_away() {
    let file = "   Population density\n1 2 3\n2 3 1\n3 1 2";
    refuses(&Reader::new(), file, (2, 1), "`row_labels(false)`");
    reads(&Reader::new().row_labels(false), file, "1 2 3 / 2 3 1 / 3 1 2");
    reads(&Reader::new(), "  north south\n1     4     7\n2     2     9", SQUARE);
}

#[test]
fn one_column_of_equally_long_numbers() {
    refuses(&Reader::new(), "pop\n12\n34", (2, 1), "`header(true)`");
    reads(&Reader::new().header(true), "pop\n12\n34", "12,/34,");
    reads(&Reader::new(), "0    4\n1    7\n2    9\ndtype: int64", "4/7/9");
    reads(&Reader::new(), "0    4\n1    7\n2    9\nName: pop, dtype: int64", "4/7/9");
}

#[test]
fn coordinates_named_in_a_comment() {
    let lines = "0,0,4\n1,0,7\n0,1,2\n1,1,9";
    let spaced = format!("# x y value\n{}", lines.replace(',', " "));
    for file in [format!("# x,y,value\n{lines}"), spaced] {
        refuses(&Reader::new(), &file, (1, 1), "`long(true)`");
        reads(&Reader::new().long(true), &file, SQUARE);
        reads(&Reader::new().long(true).header(true), &file, SQUARE);
    }
}
