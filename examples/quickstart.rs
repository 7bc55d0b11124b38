//! Splits a 3×3 grid into three connected groups of equal size and equal sum.

fn main() -> Result<(), equipart::Error> {
    let grid = equipart::Grid::from_rows([[1, 5, 6], [7, 9, 0], [8, 0, 9]])?;
    match equipart::partition(&grid, 3)? {
        Some(found) => println!("{found}"),
        None => println!("None"),
    }
    Ok(())
}
