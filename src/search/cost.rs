//! Which layout a table gets: an estimate of the cycles that building, pairing and projecting take in each.

use super::Layout;
use super::context::Context;
use super::cube::Cube;
use super::graph::Known;
use super::sparse::{LONGEST_TAIL, screening_cycles};
use crate::combinations::choose;

/// What is known of a table that is yet to be built.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
    pub entries: usize,
    /// The sum of all probabilities, if the rows have no weights.
    pub mass: Option<f64>,
}

/// How a table is built and read.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Dense,
    /// Sparse, and read by row alone.
    ByRow,
    /// Sparse, and read by column but for a tail.
    ByColumn,
    /// Sparse, and read by column once its pairs are screened.
    Screened,
}

impl Shape {
    pub fn plan(self, context: &Context<'_>) -> Plan {
        let screened = screening_cycles(self, context.simd()).unwrap_or(f64::INFINITY);
        let all = [
            (Plan::Dense, self.dense(context.certain)),
            (Plan::ByRow, self.by_row()),
            (Plan::ByColumn, self.by_column()),
            (Plan::Screened, screened),
        ];
        let allowed = match context.engine.layout {
            Layout::Cheapest => &all[..],
            Layout::Dense | Layout::Cube => return Plan::Dense,
            Layout::Sparse => &all[2..],
            Layout::SparseWithTail(tail) if tail.min(LONGEST_TAIL) >= self.columns => return Plan::ByRow,
            Layout::SparseWithTail(_) => return Plan::ByColumn,
        };
        allowed.iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Plan::ByColumn, |&(plan, _)| plan)
    }

    /// How many last columns of an indexed table to read by row, given the entries in each column.
    pub fn tail_width(self, heights: &[usize], context: &Context<'_>) -> usize {
        let saving = |&columns: &usize| {
            let tail = Self { columns, entries: heights.iter().rev().take(columns).sum(), ..self };
            // Each row has to be searched for the start of the tail.
            (tail.by_column() - tail.by_row() - 40.0 * self.rows as f64) as i64
        };
        match context.engine.layout {
            Layout::Cheapest => {
                let widths =
                    [0, 128, 256, 512, 1024, LONGEST_TAIL].into_iter().filter(|&width| width < self.columns);
                widths.max_by_key(saving).filter(|width| saving(width) > 0).unwrap_or(0)
            }
            Layout::SparseWithTail(width) => width.min(self.columns).min(LONGEST_TAIL),
            Layout::Sparse | Layout::Dense | Layout::Cube => 0,
        }
    }

    fn dense(self, certain: bool) -> f64 {
        let (rows, columns) = (self.rows as f64, self.columns as f64);
        let cells = columns * if certain { rows / 64.0 } else { rows };
        let fits = 8.0 * cells <= 30.0 * self.entries as f64 + 16e6;
        if fits { cells * (0.8 + columns / 15.0) + 2.5 * columns * columns } else { f64::INFINITY }
    }

    fn by_row(self) -> f64 {
        let cycles =
            self.entries as f64 * (12.0 + 1.2 * self.row_length()) + 4.0 * (self.columns as f64).powi(2);
        if self.columns <= LONGEST_TAIL { cycles + 1000.0 } else { f64::INFINITY }
    }

    fn by_column(self) -> f64 {
        self.entries as f64 * (33.0 + 0.75 * self.row_length()) + 1000.0
    }

    fn row_length(self) -> f64 {
        self.entries as f64 / self.rows.max(1) as f64
    }
}

/// Whether a dense table with so many `cells` in a column had better be summed into a cube.
pub fn is_better_cubed(known: Known<'_>, cells: usize, context: &Context<'_>) -> bool {
    let (width, cells) = (known.counts.len(), cells as f64);
    if width > Cube::MOST_COLUMNS || context.engine.layout != Layout::Cheapest {
        return width <= Cube::MOST_COLUMNS && context.engine.layout == Layout::Cube;
    }
    // The cycles that a table takes for each cell of a column. Long columns come from memory.
    let reading = if cells > 100_000.0 { 9.0 } else { 3.0 };
    let cubing = f64::from(1 << width) * (cells / 5.0 + 15.0)
        + (f64::from(1 << width.div_ceil(2)) + 1.5 * reading) * cells
        + 1500.0;
    // Each further item keeps a share of the count, which is rather more than chance, and still more of the rows.
    let (mut count, mut cells, mut searching) = (known.counts[width / 2], cells, 0.0);
    // Square roots, since they round alike on every system.
    let of_rows = (count / known.prefix_count).sqrt().sqrt();
    let of_count = count / known.prefix_count / of_rows.sqrt();
    for depth in 0..known.depth.min(width) - 1 {
        if context.threshold.is_met_by(count) {
            searching += choose(width - 2, depth) as f64 * (reading * cells + 1000.0);
        }
        (count, cells) = (count * of_count, cells * of_rows);
    }
    cubing < searching
}
