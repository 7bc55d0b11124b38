//! One cell a line.

use equipart::Error;
use equipart::grid::{Blanks, Reader};

use super::{SQUARE, reads, refuses};

fn long() -> Reader {
    Reader::new().long(true)
}

#[test]
fn rows_and_columns() {
    let file = "row,col,value\n0,0,4\n0,1,7\n1,0,2\n1,1,9";
    refuses(&Reader::new(), file, (1, 1), "`long(true)`");
    reads(&long(), file, SQUARE);
}

#[test]
fn x_is_the_column() {
    let file = "x,y,value\n1,1,4\n2,1,7\n1,2,2\n2,2,9";
    refuses(&Reader::new(), file, (1, 1), "`long(true)`");
    reads(&long(), file, SQUARE);
    reads(&Reader::new().row_labels(false), file, "1 1 4 / 2 1 7 / 1 2 2 / 2 2 9");
    reads(&Reader::new(), "w,x,y,z\n4,7,2,9", "4 7 2 9");
}

#[test]
fn any_order_and_any_origin() {
    for file in [
        "0 6 9\n-1 5 4\n0 5 2\n-1 6 7.0",
        "Sales\nvalue;X;Y\n4;1;1\n7;2;1\n2;1;2\n9;2;2",
        ",x,y,n\n0,1,1,4\n1,2,1,7\n2,1,2,2\n3,2,2,9",
        "\"x\" \"y\" \"n\"\n\"1\" 1 1 4\n\"2\" 2 1 7\n\"3\" 1 2 2\n\"4\" 2 2 9",
    ] {
        reads(&long(), file, SQUARE);
    }
    reads(&long().row_labels(true), "name,x,y,n\na,1,1,4\nb,2,1,7", "4 7");
}

#[test]
fn a_cell_without_a_line_is_a_blank() {
    let file = "0,0,4\n1,1,9";
    refuses(&long(), file, (1, 1), "row 0, column 1: add one, or use `blanks(Blanks::Holes)`");
    reads(&long().blanks(Blanks::Holes), file, "4 # / # 9");
    reads(&long().blanks(Blanks::Zeros), file, "4 0 / 0 9");
}

#[test]
fn faulty_lines() {
    refuses(&long(), "0,0,4\n0,1,7\n0,0,4", (3, 5), "already has a value");
    refuses(&long(), "0,0,4\n0,1.5,7", (2, 3), "`1.5`");
    refuses(&long(), "0,0,4\n0,1", (2, 1), "2 fields");
    refuses(&long(), "x,y,a,b\n0,0,4,5", (2, 1), "4 fields");
    for file in ["0,0,4\n5000,5000,7", "-4294967295,0,4\n4294967295,4294967295,7"] {
        assert_eq!(long().blanks(Blanks::Holes).read(file.as_bytes()), Err(Error::TooManyCells));
    }
}
