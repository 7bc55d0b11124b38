//! One cell a line.

use equipart::grid::{Blanks, Reader};
use equipart::{Error, Grid, Partition};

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
fn coordinates_among_other_columns() {
    let file = "pop,area,x,y\n4,1,10,50\n5,2,11,50";
    refuses(&Reader::new(), file, (1, 1), "names coordinates");
    reads(&Reader::new().row_labels(false), file, "4 1 10 50 / 5 2 11 50");
    refuses(&long(), file, (1, 1), "4 fields");
    refuses(&long(), "pop,area,x,y\n4,1,10\n5,2,11,50", (1, 1), "needs a row, a column and a value");
    refuses(&Reader::new(), "name,x,y\nnorth,4,7\nsouth,2,9", (1, 1), "rename the columns");
    reads(&Reader::new(), "Sales by row and column\n4 7\n2 9", SQUARE);
    refuses(&Reader::new(), "1,0,2\n0,0,4\n1,1,9\n0,1,7", (1, 1), "`long(true)`");
}

#[test]
fn a_fourth_column() {
    for (header, extra) in [
        ("row,col,value,area", "5"),
        ("ROW,COL,Z,KM", "5"),
        ("row,col,pop,id", "5"),
        ("row,col,pop,town", "Ely"),
    ] {
        let file = format!("{header}\n0,0,4,?\n0,1,7,?\n1,0,2,?\n1,1,9,?").replace('?', extra);
        refuses(&Reader::new(), &file, (1, 1), "use `long(true)` if");
        reads(&long(), &file, SQUARE);
    }
    reads(&long(), "area,value,y,x\n5,4,0,0\n5,7,0,1", "4 7");
    reads(&long(), "0,0,4,Ely\n0,1,7,Diss", "4 7");
    for file in ["row,col,pop,area\n0,0,4,5", "row,col,pop,area\n0,0,4 kg,5", "row,col,value,z\n0,0,4,5"] {
        refuses(&Reader::new(), file, (1, 1), "`long(true)` and name the column of values `value`");
        refuses(&long(), file, (1, 1), "the one with the values `value`");
    }
    let indexed = "0,0,0,4\n1,0,1,7";
    refuses(&long(), indexed, (1, 1), "`row_labels(true)`");
    reads(&long().row_labels(true), indexed, "4 7");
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
    refuses(&long(), "0,0,4\n0,1,7\n0,0,4", (3, 1), "already has a value");
    refuses(&long(), "row,col,n\n0,0,4\n0,1.5,7", (3, 3), "`1.5`");
    refuses(&long(), "0,0,4\n0,1", (2, 1), "2 fields");
    refuses(&long(), "x,y,a,b\n0,0,4,5", (1, 1), "4 fields");
    for file in ["0,0,4\n1,1,4\n5000,5000,7", "row,col,n\n-4294967295,0,4\n4294967295,4294967295,7"] {
        assert_eq!(long().blanks(Blanks::Holes).read(file.as_bytes()), Err(Error::TooManyCells));
    }
}

/// The corner and the cell size that a partition of `file` is written with.
fn place(reader: &Reader, file: &str) -> String {
    let grid = reader.read(file.as_bytes()).unwrap();
    let whole = Partition::from_labels(&grid, vec![Some(0); grid.cell_count()]).unwrap();
    let raster = whole.to_raster();
    raster.lines().skip(2).take_while(|line| !line.starts_with("NODATA")).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_map_has_north_up_and_keeps_its_place() {
    let xyz = "15 45 1\n45 45 2\n15 15 3\n45 15 4";
    for (file, corner) in [
        (&*format!("X Y Z\n{xyz}"), "xllcorner 0, yllcorner 0, cellsize 30"),
        (xyz, "xllcorner 0, yllcorner 0, cellsize 30"),
        ("15 15 3\n45 15 4\n15 45 1\n45 45 2", "xllcorner 0, yllcorner 0, cellsize 30"),
        ("name,lon,lat,n\na,1,8,1\nb,2,8,2\nc,1,7,3\nd,2,7,4", "xllcorner 0.5, yllcorner 6.5, cellsize 1"),
        ("x,y,n\n0.5,0.5,3\n1.5,0.5,4\n0.5,1.5,1\n1.5,1.5,2", "xllcorner 0, yllcorner 0, cellsize 1"),
        ("x;y;n\n0,5;0,5;3\n1,5;0,5;4\n0,5;1,5;1\n1,5;1,5;2", "xllcorner 0, yllcorner 0, cellsize 1"),
        ("lon,lat,value\n10,50,3\n11,50,4\n10,51,1\n11,51,2", "xllcorner 9.5, yllcorner 49.5, cellsize 1"),
        (
            "lat,lon,n\n-0.3,0.1,3\n-0.3,0.2,4\n-0.1,0.1,1\n-0.1,0.2,2",
            "xllcorner 0.05, yllcorner -0.4, dx 0.1, dy 0.2",
        ),
    ] {
        refuses(&Reader::new(), file, (1, 1), "`long(true)`");
        reads(&long(), file, "1 2 / 3 4");
        assert_eq!(place(&long(), file), corner, "{file}");
    }
    reads(&Reader::new().row_labels(false), xyz, xyz);
}

#[test]
fn a_map_with_rounded_coordinates_and_gaps() {
    let line =
        |at: usize| format!("{:.4} {:.4} {at}\n", (at % 300) as f64 / 120.0, 1.0 - (at / 300) as f64 / 120.0);
    let file: String = (0..900).filter(|at| at % 7 != 3).map(line).collect();
    let expected =
        Grid::from_fn(3, 300, |cell| Some((cell.row * 300 + cell.col) as u32).filter(|at| at % 7 != 3));
    assert_eq!(long().blanks(Blanks::Holes).read(file.as_bytes()), expected);
    refuses(&Reader::new().decimals(4), &file, (1, 1), "`long(true)`");
    refuses(&long(), "lon,lat,n\n0,0,1\n1,0,1\n2.5,0,1", (2, 1), "not evenly spaced");
}

#[test]
fn coordinates_that_could_run_either_way() {
    for (header, lines) in [
        ("", "1 8 1\n2 8 2\n1 7 3\n2 7 4"),
        ("", "15 15 3\n15 45 1\n45 15 4\n45 45 2"),
        ("X Y Z\n", "1 8 1\n2 8 2\n1 7 3\n2 7 4"),
    ] {
        refuses(
            &long(),
            &format!("{header}{lines}"),
            (1 + header.lines().count(), 1),
            "`easting` and `northing`",
        );
        reads(&long(), format!("easting northing n\n{lines}"), "1 2 / 3 4");
    }
}
