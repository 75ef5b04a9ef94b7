// Fits the polynomials of the vector maths functions and prints src/kernels/elementwise/math/coefficients.rs:
//   node scripts/fit-polynomials.mjs > src/kernels/elementwise/math/coefficients.rs && cargo fmt
// Each is a weighted minimax fit by Lawson's algorithm. Coefficients are rounded one at a time,
// lowest first, and the rest fitted again, so that they make up for each rounding.

const POINTS = 600;
const ITERATIONS = 400;

/** A series of positive terms, so that nothing cancels. */
function erf(x) {
  let sum = 0;
  for (let n = 0, term = x; n < 200; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** Laplace's continued fraction. */
function erfc(x) {
  let fraction = x;
  for (let n = 2000; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
}

// Each fit states `exact(x) ≈ base(x) + factor(x) * P(variable(x))`, and minimises the error as a
// share of `size(x)`, which is the exact value unless given.
const HALF_LN_2 = 0.3467;
const square = (x) => x * x;
const cube = (x) => x * x * x;
const FITS = [
  {
    name: 'EXP',
    form: 'exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2',
    terms: 5,
    range: [-HALF_LN_2, HALF_LN_2],
    exact: Math.expm1,
    base: (r) => r,
    factor: square,
  },
  {
    name: 'LOG',
    form: 'ln(1 + f) = f + f^2 P(f) for 1 + f between sqrt(1/2) and sqrt(2)',
    terms: 8,
    range: [Math.SQRT1_2 - 1, Math.SQRT2 - 1],
    exact: Math.log1p,
    base: (f) => f,
    factor: square,
  },
  {
    name: 'LOG1P',
    form: 'ln(1 + e) = e + e^2 P(e) for 0 <= e <= 1',
    terms: 9,
    range: [0, 1],
    exact: Math.log1p,
    base: (e) => e,
    factor: square,
  },
  {
    name: 'SIN',
    form: 'sin(r) = r + r^3 P(r^2) for |r| <= pi / 4',
    terms: 3,
    range: [0, Math.PI / 4],
    exact: Math.sin,
    base: (r) => r,
    factor: cube,
    variable: square,
  },
  {
    name: 'COS',
    form: 'cos(r) = 1 + r^2 P(r^2) for |r| <= pi / 4',
    terms: 4,
    range: [0, Math.PI / 4],
    exact: Math.cos,
    base: () => 1,
    factor: square,
    variable: square,
  },
  {
    name: 'ATAN',
    form: 'atan(t) = t + t^3 P(t^2) for |t| <= 1',
    terms: 9,
    range: [0, 1],
    exact: Math.atan,
    base: (t) => t,
    factor: cube,
    variable: square,
  },
  {
    name: 'ERF_NEAR',
    form: 'erf(x) = x + x P(x^2) for |x| <= 1',
    terms: 7,
    range: [0, 1],
    exact: erf,
    base: (x) => x,
    factor: (x) => x,
    variable: square,
  },
  {
    name: 'ERF_FAR',
    form: 'erf(x) = 1 - exp(P(x - 1)) for 1 <= x <= 4',
    terms: 7,
    range: [1, 4],
    exact: (x) => Math.log(erfc(x)),
    variable: (x) => x - 1,
    size: (x) => erf(x) / erfc(x),
  },
  {
    name: 'NORMAL_TAIL',
    form: 'erfc(t / sqrt(2)) / 2 = exp(-t^2 / 2) u P(u - 1) for u = 3 / (3 + t), 0 <= t <= 15',
    terms: 9,
    range: [1 / 6, 1],
    exact(u) {
      const x = (3 / u - 3) / Math.SQRT2;
      return ((x < 1 ? 1 - erf(x) : erfc(x)) / 2) * Math.exp(x * x);
    },
    factor: (u) => u,
    variable: (u) => u - 1,
  },
  {
    name: 'WIDE_LOG2',
    form: 'log2((1 + s) / (1 - s)) = s P(s^2) for |s| <= 3 - sqrt(8)',
    terms: 5,
    type: 'f64',
    range: [0, 3 - Math.sqrt(8)],
    exact: (s) => 2 * Math.LOG2E * Math.atanh(s),
    factor: (s) => s,
    variable: square,
  },
  {
    name: 'WIDE_EXP2',
    form: '2^r = 1 + r P(r) for |r| <= 1/2',
    terms: 6,
    type: 'f64',
    range: [-0.5, 0.5],
    exact: (r) => 2 ** r,
    base: () => 1,
    factor: (r) => r,
  },
];

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const minusScaled = (a, scale, b) => a.map((value, i) => value - scale * b[i]);
const residual = (columns, target, coefficients) =>
  columns.reduce((rest, column, j) => minusScaled(rest, coefficients[j], column), target);

/** Least squares by modified Gram-Schmidt, one column per level of recursion. */
function leastSquares([first, ...others], target) {
  if (!first) return [];
  const along = (vector) => dot(first, vector) / dot(first, first);
  const across = (vector) => minusScaled(vector, along(vector), first);
  const rest = leastSquares(others.map(across), across(target));
  return [along(residual(others, target, rest)), ...rest];
}

/** Lawson's algorithm: shifts weight to the points of largest error until their errors are level. */
function minimax(columns, target) {
  let weights = target.map(() => 1);
  for (let iteration = 0; ; iteration++) {
    const weigh = (vector) => vector.map((value, i) => value * Math.sqrt(weights[i]));
    const coefficients = leastSquares(columns.map(weigh), weigh(target));
    if (iteration === ITERATIONS) return coefficients;
    const errors = residual(columns, target, coefficients).map(Math.abs);
    const total = dot(weights, errors);
    weights = weights.map((weight, i) => (weight * errors[i]) / total);
  }
}

function fit({
  terms,
  type,
  range: [low, high],
  exact,
  base = () => 0,
  factor = () => 1,
  variable = (x) => x,
  size = exact,
}) {
  const chebyshev = (_, i) => (low + high + (high - low) * Math.cos((Math.PI * (i + 0.5)) / POINTS)) / 2;
  const points = Array.from({length: POINTS}, chebyshev);
  const columns = Array.from({length: terms}, (_, j) => points.map((x) => (factor(x) * variable(x) ** j) / size(x)));
  let target = points.map((x) => (exact(x) - base(x)) / size(x));
  const coefficients = columns.map((column, j) => {
    const [best] = minimax(columns.slice(j), target);
    const rounded = type === 'f64' ? best : Math.fround(best);
    target = minusScaled(target, rounded, column);
    return rounded;
  });
  return {coefficients, error: Math.max(...target.map(Math.abs))};
}

/** The shortest literal that reads back as the same value. */
function literal(value, type) {
  for (let digits = 1; ; digits++) {
    const text = value.toExponential(digits);
    if ((type === 'f64' ? Number(text) : Math.fround(Number(text))) === value) return text;
  }
}

console.log('//! Minimax polynomials, lowest power first, as printed by `scripts/fit-polynomials.mjs`.');
console.log('\n// A coefficient that is close to a named constant was fitted, and is not that constant.');
console.log('#![allow(clippy::approx_constant)]');
for (const spec of FITS) {
  const {name, form, terms, type = 'f32'} = spec;
  const {coefficients, error} = fit(spec);
  console.log(`\n/// \`${form}\`; relative error ${error.toExponential(1)}.`);
  console.log(
    `pub const ${name}: [${type}; ${terms}] = [${coefficients.map((value) => literal(value, type)).join(', ')}];`,
  );
}
