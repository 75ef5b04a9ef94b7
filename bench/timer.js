// The timer of every benchmark, in Node and in pages. Times are in milliseconds, and a job that returns a promise is awaited.

const BATCHES = 5;
/** A slow job gets fewer batches, as its times vary little. */
const ENOUGH_MS = 1000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values) =>
  Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);

/** The time of `count` calls together, with no warm-up, and the last one's result. */
export async function timeCalls(job, count = 1) {
  let result;
  const start = performance.now();
  for (let call = 0; call < count; call++) {
    result = job();
    // Awaiting a plain value would take longer than a small op does.
    if (result instanceof Promise) result = await result;
  }
  return {ms: performance.now() - start, result};
}

/** The time of one call once it is warm: the median over batches that last at least `batchMs`, as a page's clock is coarse. */
export async function time(job, {batchMs = 8} = {}) {
  let count = 1;
  while ((await timeCalls(job, count)).ms < batchMs) count *= 2;
  await pause(2 * batchMs); // lets optimised code be installed
  const times = [];
  for (let spent = 0; times.length < BATCHES && spent < ENOUGH_MS;) {
    const {ms} = await timeCalls(job, count);
    times.push(ms / count);
    spent += ms;
  }
  return median(times);
}

/**
 * Each job's best `time` in `rounds` rounds. They take turns, so that a busy moment of the machine favours none.
 * `measure` replaces `time` for a job that needs setting up before its turn, or that runs in another page.
 */
export async function race(jobs, {rounds = 8, measure = time} = {}) {
  const best = jobs.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [i, job] of jobs.entries()) best[i] = Math.min(best[i], await measure(job));
  }
  return best;
}
