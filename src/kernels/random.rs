//! Random numbers that, for a given seed, are those of tfjs: the same generator, drawn from in the same order.

/// Baagøe's Alea, a multiply-with-carry generator of lag 3. JavaScript runs it in doubles, whose arithmetic is exact there,
/// so these integers give the same bits.
pub struct Alea {
    words: [u32; 3],
    carry: u32,
}

impl Alea {
    /// From three words and a carry, which the wrapper derives from the seed.
    #[inline(never)]
    pub fn new(state: &[i32]) -> Self {
        Self { words: [state[0] as u32, state[1] as u32, state[2] as u32], carry: state[3] as u32 }
    }

    /// A multiple of 2^-32 in [0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        let [oldest, middle, newest] = self.words;
        let product = 2_091_639 * u64::from(oldest) + u64::from(self.carry);
        (self.words, self.carry) = ([middle, newest, product as u32], (product >> 32) as u32);
        f64::from(product as u32) / (1u64 << 32) as f64
    }

    /// A multiple of 2^-53 in [0, 1), which takes two draws.
    #[inline(always)]
    pub fn fine_uniform(&mut self) -> f64 {
        self.uniform() + (self.uniform() * f64::from(1 << 21)).floor() / (1u64 << 53) as f64
    }
}

/// Standard normal deviates by Marsaglia's polar method, which makes two at a time.
pub struct Normal {
    source: Alea,
    /// Deviates of a greater magnitude are drawn again.
    bound: f64,
    ready: [f64; 2 * Self::PAIRS],
    unread: std::ops::Range<usize>,
}

impl Normal {
    /// Pairs are made in batches, so that rejections cost no branch and one logarithm need not wait for another.
    const PAIRS: usize = 16;

    pub fn new(source: Alea, bound: f64) -> Self {
        Self { source, bound, ready: [0.0; _], unread: 0..0 }
    }

    #[inline]
    pub fn draw(&mut self) -> f64 {
        loop {
            match self.unread.next() {
                Some(index) => return self.ready[index],
                None => self.refill(),
            }
        }
    }

    #[inline(never)]
    fn refill(&mut self) {
        let (mut points, mut inside) = ([[0.0; 2]; Self::PAIRS], 0);
        while inside < Self::PAIRS {
            let (x, y) = (2.0 * self.source.uniform() - 1.0, 2.0 * self.source.uniform() - 1.0);
            let square = x * x + y * y;
            points[inside] = [x, y];
            inside += usize::from((square < 1.0) & (square > 0.0));
        }
        let mut count = 0;
        for [x, y] in points {
            let square = x * x + y * y;
            let scale = (-2.0 * libm::log(square) / square).sqrt();
            let (first, second) = (x * scale, y * scale);
            // tfjs drops the second of a pair along with the first.
            let keeps_first = first.abs() <= self.bound;
            self.ready[count..][..2].copy_from_slice(&[first, second]);
            count += usize::from(keeps_first) + usize::from(keeps_first & (second.abs() <= self.bound));
        }
        self.unread = 0..count;
    }
}

/// A gamma deviate of scale 1 and a positive, finite shape `alpha`, by Marsaglia and Tsang's "A simple method for generating
/// gamma variables" (2000).
pub fn gamma(alpha: f64, source: &mut Alea, normal: &mut Normal) -> f64 {
    let d = if alpha < 1.0 { alpha + 2.0 / 3.0 } else { alpha - 1.0 / 3.0 };
    let c = 1.0 / (9.0 * d).sqrt();
    loop {
        let x = normal.draw();
        let root = 1.0 + c * x;
        if root <= 0.0 {
            continue;
        }
        let (v, square, u) = (root * root * root, x * x, source.uniform());
        if u < 1.0 - 0.0331 * square * square || libm::log(u) < 0.5 * square + d * (1.0 - v + libm::log(v)) {
            return d * v * if alpha < 1.0 { libm::exp(libm::log(source.uniform()) / alpha) } else { 1.0 };
        }
    }
}
