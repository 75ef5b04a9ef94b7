// A program's `show` and `console.log`. They send the page only as much as it can draw at once, and count the rest.
import {gridsOf, leavesOf, sampleOf} from './describe.js';
import {clipped, inspect} from './inspect.js';

const LONGEST_TEXT = 20000;
const REPORT_EVERY_MS = 200;

/** What is left of a run's allowance. The output that uses up one of these is the last. */
const room = {outputs: 200, values: 3000, characters: 50000};

let leftOut = 0;
let lastReport = -Infinity;
let reportTimer;

const hasRoom = () => Object.values(room).every((left) => left > 0);

export function reportLeftOut() {
  clearTimeout(reportTimer);
  reportTimer = undefined;
  lastReport = performance.now();
  if (leftOut) self.postMessage({leftOut});
}

/** A loop that never ends lets no timer run, so the clock is read too. */
function leaveOut() {
  leftOut++;
  if (performance.now() - lastReport > REPORT_EVERY_MS) reportLeftOut();
  else reportTimer ??= setTimeout(reportLeftOut, REPORT_EVERY_MS);
}

export function show(...values) {
  const samples = [];
  for (const leaf of leavesOf(values)) {
    if (hasRoom()) {
      samples.push(sampleOf(leaf));
      room.outputs--;
      room.values -= samples.at(-1).values.length;
    } else leaveOut();
  }
  if (samples.length) for (const grid of gridsOf(samples)) self.postMessage({output: {grid}});
}

export function log(...values) {
  if (!hasRoom()) return leaveOut();
  const text = clipped(values.map(inspect).join(' '), LONGEST_TEXT);
  room.outputs--;
  room.characters -= text.length;
  self.postMessage({output: {text}});
}
