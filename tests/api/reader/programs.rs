//! What MATLAB, R, pandas and GIS programs print.

use equipart::grid::Reader;

use super::{SQUARE, reads, refuses};

#[test]
fn matlab() {
    let reader = Reader::new();
    for file in ["4 7; 2 9", "4 7;2 9;", "4,7,1;2,9,3", "100 200;300 400"] {
        refuses(&reader, file, (1, 1), "brackets");
    }
    for file in ["[4 7; 2 9]", "[4,7;2,9];", "[4 7;\n 2 9;]", "4 7;\n2 9;"] {
        reads(&reader, file, SQUARE);
    }
    reads(&reader, "4; 7; 2", "4 7 2");
    refuses(&reader, "[4 7; 2]", (1, 8), "1 cell");
}

#[test]
fn a_matrix_that_r_prints() {
    let reader = Reader::new();
    reads(&reader, "     [,1] [,2]\n[1,]    4    7\n[2,]    2    9", SQUARE);
    reads(&reader, "     [,1] [,2]\n[1,]    4    7", "4 7");
    reads(&reader, "     [,1]\n[1,]    4\n[2,]   12", "4,/12,");
    // A wide matrix is printed in parts, which are not rows.
    refuses(&reader, "     [,1] [,2]\n[1,] 4 7\n     [,3] [,4]\n[1,] 2 9", (3, 11), "`[,4]`");
}

#[test]
fn a_frame_that_pandas_prints() {
    let reader = Reader::new();
    reads(&reader, "   0  1\n0  4  7\n1  2  9", SQUARE);
    reads(&reader, "Sales by block\n   0  1\na  4  7\nb  2  9", SQUARE);
    reads(&reader, "   0  1\n0  4  7", "4 7");
    refuses(&reader, "   0  1\n5  4  7\n1  2  9", (2, 1), "3 cells");
}

#[test]
fn no_data_as_a_32_bit_float() {
    let raster = |cell| format!("ncols 2\nnrows 2\nNODATA_value -3.4e+38\n4 7\n{cell} 9");
    reads(&Reader::new(), raster("-3.39999995214436e+38"), "4 7 / # 9");
    refuses(&Reader::new(), &raster("-3.3e+38"), (5, 1), "negative");

    let reader = Reader::new().decimals(2);
    for (no_data, cell, cells) in [
        ("9999.9", "9999.900390625", "# 700"),
        ("9999.900390625", "9999.9", "# 700"),
        ("0.1", "0.10000000149011612", "# 700"),
        ("9999.9", "9999.91", "999991 700"),
        ("16777216", "16777217", "1677721700 700"),
    ] {
        reads(&reader, format!("ncols 2\nnrows 1\nNODATA_value {no_data}\n{cell} 7"), cells);
    }
}

/// Checks a raster with the no-data value 9 at several widths, with several separators, and under a title.
fn reads_at_every_width(header: impl Fn(usize) -> String) {
    for cols in 1..6 {
        let rows = format!("{}9\n{}5", "1 ".repeat(cols - 1), "3 ".repeat(cols - 1));
        let expected = rows.replace('9', "#,") + ",";
        for separator in [" ", ",", ";", "\t"] {
            for title in ["", "Sales by block\n"] {
                let file = title.to_owned() + &(header(cols) + &rows).replace(' ', separator);
                reads(&Reader::new(), file, &expected);
            }
        }
    }
}

#[test]
fn grass_rasters() {
    let header = |cols| format!("north: 20\nsouth: 0\neast: 30\nwest: 0\nrows: 2\ncols: {cols}\n");
    reads(&Reader::new(), header(3) + "null: 9\n1 2 9\n3 4 5", "1 2 # / 3 4 5");
    reads_at_every_width(|cols| header(cols) + "null: 9\n");
    reads(&Reader::new(), header(1) + "*\n9", "#,/9,");
    refuses(&Reader::new(), &(header(1) + "multiplier: 2\n1\n9"), (7, 13), "multiplier");
}

#[test]
fn an_esri_raster_saved_again() {
    reads_at_every_width(|cols| {
        format!("ncols {cols}\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value 9\n")
    });
    reads(&Reader::new(), "\"ncols\",3,\n\"nrows\",1,\n\"NODATA_value\",9,\n1,2,9", "1 2 #");
    reads(&Reader::new(), "dx,4,7\ndy,2,9", SQUARE);
}
