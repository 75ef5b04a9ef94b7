//! A long transform as short ones that fit in the cache, by Bailey's four steps. The signal is written row by row into a grid.
//! Each column is transformed, each element is turned by a root of unity, and each row is transformed. The spectrum then
//! reads column by column, an order that a convolution never has to undo.

use super::lanes::Lanes;
use super::{Complex, Plan, Quad, Scales, root_of_unity, roots, stockham};
use crate::error::AllocResult;
use crate::tensor::Scratch;

/// The longest row of a grid that has several.
pub const WIDTH: usize = 4096;
/// Columns that are taken out together: four cache lines of each row.
pub const STRIP: usize = 32;
/// Rows that are written to the spectrum together: one cache line of each column.
const BAND: usize = 8;

pub struct Grid {
    height: usize,
    rows: Plan,
    column_roots: Scratch<Complex>,
    /// For each row, the turns of its first four columns.
    first_turns: Scratch<Complex>,
}

impl Grid {
    #[optimize(size)]
    pub fn new(height: usize, width: usize) -> AllocResult<Box<Grid>> {
        let first_turns = roots(4 * height, height * width, &|index| index / 4 * (index % 4))?;
        Ok(Box::new(Grid {
            height,
            rows: Plan::new(width)?,
            column_roots: roots(height, height, &|k| k)?,
            first_turns,
        }))
    }

    /// How far apart the rows lie in the cells.
    fn pitch(&self) -> usize {
        self.rows.len.next_multiple_of(STRIP)
    }

    fn band_len(&self) -> usize {
        (BAND.min(self.height) * self.rows.len).next_multiple_of(4)
    }

    /// Room for transforming a strip or a band.
    #[inline(never)]
    pub fn spare_len(&self) -> usize {
        self.height * (1 + STRIP / 4) + self.band_len() / 2 + self.rows.work_len()
    }

    /// That, and room for the cells.
    pub fn work_len(&self) -> usize {
        self.height * self.pitch() / 4 + self.spare_len()
    }

    /// The cells, and the rest of the room.
    #[inline(never)]
    pub fn cells_in<'a>(&self, work: &'a mut [Quad]) -> (&'a mut [Complex], &'a mut [Quad]) {
        let (cells, rest) = work.split_at_mut(self.height * self.pitch() / 4);
        (bytemuck::cast_slice_mut(cells), rest)
    }

    /// Transforms each column and then turns it, or undoes that if `inverse`.
    #[inline(never)]
    #[optimize(size)]
    fn columns(&self, cells: &mut [Complex], work: &mut [Quad], inverse: bool) {
        let (height, pitch, scales) = (self.height, self.pitch(), Scales::new(self.height, inverse));
        let (spare, strip) = work[..height * (1 + STRIP / 4)].split_at_mut(height);
        for first in (0..if height > 1 { pitch } else { 0 }).step_by(STRIP) {
            for (k, row) in cells.chunks(pitch).enumerate() {
                for (quad, four) in row[first..first + STRIP].as_chunks::<4>().0.iter().enumerate() {
                    strip[quad * height + k] = Quad::load(four, 0).scaled(scales.0);
                }
            }
            for (quad, column) in strip.chunks_mut(height).enumerate() {
                if inverse {
                    self.turn(column, first + 4 * quad);
                }
                if stockham::transform(column, spare, &self.column_roots).as_ptr() != column.as_ptr() {
                    column.copy_from_slice(spare);
                }
                if !inverse {
                    self.turn(column, first + 4 * quad);
                }
            }
            for (k, row) in cells.chunks_mut(pitch).enumerate() {
                for (quad, four) in row[first..first + STRIP].as_chunks_mut::<4>().0.iter_mut().enumerate() {
                    strip[quad * height + k].scaled(scales.1).store(four, 0);
                }
            }
        }
    }

    /// Multiplies four columns, from `column` on, by the root of unity to the power of row times column. Powers are taken in
    /// float64, which spares a table as large as the grid.
    #[inline(never)]
    fn turn(&self, values: &mut [Quad], column: usize) {
        let ([cos, sin], [mut re, mut im]) = (root_of_unity(column, self.height * self.rows.len), [1.0, 0.0]);
        for (value, turns) in values.iter_mut().zip(self.first_turns.as_chunks::<4>().0) {
            *value = *value * (Quad::load(turns, 0) * Quad::splat([re as f32, im as f32]));
            (re, im) = (re * cos - im * sin, re * sin + im * cos);
        }
    }

    /// Transforms one signal.
    #[inline(never)]
    #[optimize(size)]
    pub(super) fn transform(&self, src: &[Complex], dst: &mut [Complex], work: &mut [Quad], scales: Scales) {
        let (width, pitch, (cells, work)) = (self.rows.len, self.pitch(), self.cells_in(work));
        let scaled = |[re, im]: Complex, by: [f32; 2]| [re * by[0], im * by[1]];
        for (row, src) in cells.chunks_mut(pitch).zip(src.chunks(width)) {
            row.iter_mut().zip(src).for_each(|(cell, &value)| *cell = scaled(value, scales.0));
            bytemuck::fill_zeroes(&mut row[width..]);
        }
        self.columns(cells, work, false);
        let (bands, work) = work.split_at_mut(self.band_len() / 2);
        let (band, spectra) = bytemuck::cast_slice_mut::<_, Complex>(bands).split_at_mut(self.band_len());
        for (index, rows) in cells.chunks(BAND * pitch).enumerate() {
            let count = rows.len() / pitch;
            for (packed, row) in band.chunks_mut(width).zip(rows.chunks(pitch)) {
                packed.copy_from_slice(&row[..width]);
            }
            self.rows.run(&band[..count * width], spectra, work, false);
            for (column, dst) in dst.chunks_mut(self.height).enumerate() {
                for (row, slot) in dst[index * BAND..][..count].iter_mut().enumerate() {
                    *slot = scaled(spectra[row * width + column], scales.1);
                }
            }
        }
    }

    /// Convolves the `cells` in place with a filter whose spectrum is `response`. Without one, it leaves their own spectrum,
    /// in the order that a response has. The width is a multiple of [`STRIP`].
    #[inline(never)]
    #[optimize(size)]
    pub fn convolve(&self, cells: &mut [Complex], response: Option<&[Complex]>, work: &mut [Quad]) {
        let width = self.rows.len;
        self.columns(cells, work, false);
        let (spectrum, rest) = work.split_at_mut(width / 4);
        let spectrum = bytemuck::cast_slice_mut::<_, Complex>(spectrum);
        for (k, row) in cells.chunks_mut(width).enumerate() {
            self.rows.run(row, spectrum, rest, false);
            let Some(response) = response else {
                row.copy_from_slice(spectrum);
                continue;
            };
            for (four, factors) in
                spectrum.as_chunks_mut::<4>().0.iter_mut().zip(response[k * width..].as_chunks::<4>().0)
            {
                (Quad::load(four, 0) * Quad::load(factors, 0)).store(four, 0);
            }
            self.rows.run(spectrum, row, rest, true);
        }
        if response.is_some() {
            self.columns(cells, work, true);
        }
    }
}
