//! The first phase of the revised simplex method, with a dense inverse. It only suggests scores, so rounding errors can cost a
//! proof but never make a wrong one.

/// Numbers up to this count as 0.
const TOLERANCE: f64 = 1e-7;

/// Looks for amounts of columns, none negative, that add up to given totals. Each row begins with an artificial column that
/// stands for what the row still lacks.
pub struct Simplex {
    rows: usize,
    /// The inverse of the basis, row by row.
    inverse: Vec<f64>,
    basis: Vec<Basic>,
}

/// A column of the basis.
struct Basic {
    amount: f64,
    is_artificial: bool,
    /// How much of this column one unit of the entering column replaces.
    rate: f64,
}

impl Simplex {
    /// Begins with only the artificial columns in the basis. `totals` are the right-hand sides, and none may be negative.
    pub fn new(totals: impl Iterator<Item = f64>) -> Self {
        let basis: Vec<Basic> =
            totals.map(|amount| Basic { amount, is_artificial: true, rate: 0.0 }).collect();
        let rows = basis.len();
        let mut inverse = vec![0.0; rows * rows];
        inverse.iter_mut().step_by(rows + 1).for_each(|entry| *entry = 1.0);
        Self { rows, inverse, basis }
    }

    /// Whether the columns that have entered can add up to the totals.
    pub fn is_feasible(&self) -> bool {
        self.basis.iter().all(|basic| !basic.is_artificial || basic.amount <= TOLERANCE)
    }

    /// The dual value of a row: by how much a unit in that row of an entering column lessens what the rows lack.
    pub fn price(&self, row: usize) -> f64 {
        let entries = self.inverse[row..].iter().step_by(self.rows).zip(&self.basis);
        entries.filter(|(_, basic)| basic.is_artificial).map(|(entry, _)| entry).sum()
    }

    /// Brings a column into the basis if its price is positive, and says whether it did.
    pub fn enter(&mut self, column: &[f64]) -> bool {
        for (basic, row) in self.basis.iter_mut().zip(self.inverse.chunks(self.rows)) {
            basic.rate = row.iter().zip(column).map(|(entry, own)| entry * own).sum();
        }
        let price: f64 = self.basis.iter().filter(|basic| basic.is_artificial).map(|basic| basic.rate).sum();
        let room = |row: usize| self.basis[row].amount / self.basis[row].rate;
        let limiting = (0..self.rows).filter(|&row| self.basis[row].rate > TOLERANCE);
        match limiting.reduce(|best, row| if room(row) < room(best) { row } else { best }) {
            Some(leaving) if price > TOLERANCE => {
                self.pivot(leaving);
                true
            }
            _ => false,
        }
    }

    fn pivot(&mut self, leaving: usize) {
        let rows = self.rows;
        let rate = self.basis[leaving].rate;
        let amount = self.basis[leaving].amount / rate;
        self.inverse[leaving * rows..][..rows].iter_mut().for_each(|entry| *entry /= rate);
        for (row, basic) in self.basis.iter_mut().enumerate().filter(|&(row, _)| row != leaving) {
            basic.amount = (basic.amount - basic.rate * amount).max(0.0);
            for col in 0..rows {
                self.inverse[row * rows + col] -= basic.rate * self.inverse[leaving * rows + col];
            }
        }
        self.basis[leaving] = Basic { amount, is_artificial: false, rate };
    }
}
