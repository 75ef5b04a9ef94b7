// Runs one program of the visitor's, away from the page. The page then discards this worker, which stops an endless loop and
// frees every tensor.
import * as tf from 'tilewise';
import {gridsOf, textOf} from './describe.js';
import {loadProgram} from './program.js';

const MOST_OUTPUTS = 200;

let outputs = 0;
let lineOf = () => undefined;

function output(item) {
  if (++outputs <= MOST_OUTPUTS) self.postMessage({output: item});
  if (outputs === MOST_OUTPUTS + 1) self.postMessage({output: {text: `… (only ${MOST_OUTPUTS} outputs are shown)`}});
}

function fail(error) {
  const reason = error instanceof Error ? (error.name === 'Error' ? error.message : `${error}`) : textOf(error);
  const line = error?.sourceLine ?? lineOf(error);
  self.postMessage({error: line ? `Line ${line}: ${reason}` : reason});
}

function show(...values) {
  if (outputs <= MOST_OUTPUTS) for (const grid of gridsOf(values)) output({grid});
}

function log(...values) {
  if (outputs <= MOST_OUTPUTS) output({text: values.map((value) => textOf(value)).join(' ')});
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
    await program.run();
    self.postMessage({done: true});
  } catch (error) {
    fail(error);
  }
};
