// The library survives a trap in a worker by running the op again on one thread, so the result alone would hide the bug. Its
// warning is the only sign, and with this module loaded that warning fails the process.
import {LOST_WORKER} from './warnings.mjs';

const {warn} = console;

console.warn = (...parts) => {
  if (LOST_WORKER.test(parts[0])) process.once('exit', () => (process.exitCode = 1));
  warn(...parts);
};
