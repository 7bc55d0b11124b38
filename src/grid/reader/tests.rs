use super::Reader;
use crate::{Adjacency, Grid};

#[test]
fn a_grid_remembers_its_scale_and_its_place() {
    let file = "NCOLS 4\nNROWS 1\nYLLCENTER 20\nXLLCENTER 10.50\nCELLSIZE 3e1\n1 -9999 2 3";
    let grid = Reader::new().decimals(1).read(file.as_bytes()).unwrap().largest_piece(Adjacency::Four);
    assert_eq!(
        (grid.decimals(), grid.georeference()),
        (1, Some("xllcenter 10.50\nyllcenter 20\ncellsize 3e1\n"))
    );
    let typed: Grid = "# # 20 30".parse().unwrap();
    assert_eq!((typed.decimals(), typed.georeference()), (0, None));
    assert_eq!(grid, typed);
}

#[test]
fn the_edges_of_a_grass_raster_become_a_corner_and_a_cell_size() {
    for (north, size) in [(15, "cellsize 10\n"), (25, "dx 10\ndy 20\n")] {
        let file = format!("north: {north}\nsouth: 5\neast: 21.5\nwest: 1.5\nrows: 1\ncols: 2\n1 2");
        let grid = Reader::new().read(file.as_bytes()).unwrap();
        assert_eq!(grid.georeference(), Some(&*format!("xllcorner 1.5\nyllcorner 5\n{size}")));
    }
}
