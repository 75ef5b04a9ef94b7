/** The shortest call of `job` in milliseconds, among as many as start within `budget` milliseconds. */
export function bestTime(job, budget) {
  let best = Infinity;
  for (const end = performance.now() + budget; performance.now() < end;) {
    const start = performance.now();
    job();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

export const geometricMean = (values) =>
  Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
