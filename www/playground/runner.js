// Runs each program in a worker of its own, and stops the one before.

const TIME_LIMIT_MS = 10000;
const TOO_LONG = `Stopped after ${TIME_LIMIT_MS / 1000} seconds, the most that a program gets here.`;

let current, spare, deadline;

/** A worker can fail to load before it is given a program, so its failure is kept as a promise. */
function startWorker() {
  const worker = new Worker('playground/worker.js', {type: 'module'});
  return {worker, failed: new Promise((resolve) => (worker.onerror = resolve))};
}

function stop() {
  clearTimeout(deadline);
  current?.worker.terminate();
  current = undefined;
}

/**
 * `listen` gets each `{output}` and count of those `{leftOut}`, and `{done}` or `{error, line}` at the end. A timer in the
 * program may cause more after that.
 */
export function runProgram(code, listen) {
  stop();
  const run = (current = spare ?? startWorker());
  spare = undefined;
  const abort = (error) => {
    if (run !== current) return;
    stop();
    listen({error});
  };
  run.failed.then(() => abort('The playground did not load. Check the connection, and run again.'));
  run.worker.onmessage = ({data}) => {
    if (run !== current) return;
    // The clock starts only now, as a slow connection is not the program's fault.
    if (data.started) deadline = setTimeout(abort, TIME_LIMIT_MS, TOO_LONG);
    if (data.done || data.error) {
      clearTimeout(deadline);
      // Loading the next worker now keeps that time out of the next run.
      spare ??= startWorker();
    }
    listen(data);
  };
  run.worker.postMessage(code);
}
