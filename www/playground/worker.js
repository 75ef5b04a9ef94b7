// Runs one program of the visitor's, away from the page. The page then discards this worker, which stops an endless loop and
// frees every tensor.
import * as tf from 'tilewise';
import {clipped, inspect} from './inspect.js';
import {log, reportLeftOut, show} from './outputs.js';
import {loadProgram} from './program.js';

const LONGEST_ERROR = 2000;

let lineOf = () => undefined;
let hasFailed = false;

/** Only the first error is told: later ones may follow from it, and a loop can make thousands. */
function fail(error) {
  if (hasFailed) return;
  hasFailed = true;
  const reason =
    error instanceof Error ? (error.name === 'Error' ? error.message : `${error}`) : `Uncaught ${inspect(error)}`;
  reportLeftOut();
  self.postMessage({error: clipped(reason || 'Error', LONGEST_ERROR), line: error?.sourceLine ?? lineOf(error)});
}

Object.assign(self, {tf, show});
Object.assign(console, {log, info: log, debug: log, warn: log, error: log, dir: log, table: log});
// The visitor's line must be in the trace of an error that is thrown deep within an op.
Error.stackTraceLimit = 50;
for (const type of ['error', 'unhandledrejection']) {
  self.addEventListener(type, (event) => {
    event.preventDefault();
    fail(type === 'error' ? (event.error ?? event.message) : event.reason);
  });
}

self.onmessage = async ({data: code}) => {
  try {
    const program = await loadProgram(code);
    lineOf = program.lineOf;
    self.postMessage({started: true});
    await program.run();
    reportLeftOut();
    self.postMessage({done: true});
  } catch (error) {
    fail(error);
  }
};
