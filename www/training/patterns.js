// The points to tell apart. They lie within [-1, 1] each way, and their label is 0 or 1.

const COUNT = 600;

const polar = (radius, turns) => [radius * Math.cos(2 * Math.PI * turns), radius * Math.sin(2 * Math.PI * turns)];
const jitter = (width) => width * (Math.random() - Math.random());

/** Each gives a random place for a point with `label`. */
export const PATTERNS = {
  Spirals(label) {
    const along = Math.sqrt(Math.random());
    return polar(0.08 + 0.8 * along + jitter(0.09), 1.75 * along + label / 2);
  },
  Rings(label) {
    const ring = label + (Math.random() < 0.3 ? 0 : 2);
    return polar(0.12 + 0.24 * ring + jitter(0.11), Math.random());
  },
  Tiles(label) {
    const row = Math.floor(4 * Math.random());
    const column = 2 * Math.floor(2 * Math.random()) + ((row + label) % 2);
    return [column, row].map((cell) => 0.48 * (cell - 2 + 0.08 + 0.84 * Math.random()));
  },
};

export function sample(pattern) {
  const labels = Array.from({length: COUNT}, (_, i) => i % 2);
  return {points: labels.map(PATTERNS[pattern]), labels};
}
