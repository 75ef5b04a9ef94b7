// Runs each program in a worker of its own, and stops the one before.

const TIME_LIMIT_MS = 10000;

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

/** `listen` gets each `{output}`, and `{done}` or `{error}` at the end. A timer in the program may cause more after that. */
export function runProgram(code, listen) {
  stop();
  const run = (current = spare ?? startWorker());
  spare = undefined;
  const abort = (error) => {
    if (run !== current) return;
    stop();
    listen({error});
  };
  run.failed.then(() => abort('The playground did not load. Check the connection, and edit the code to try again.'));
  run.worker.onmessage = ({data}) => {
    if (run !== current) return;
    if (!data.output) {
      clearTimeout(deadline);
      // Loading the next worker now keeps that time out of the next run.
      spare ??= startWorker();
    }
    listen(data);
  };
  run.worker.postMessage(code);
  const tooLong = `Stopped after ${TIME_LIMIT_MS / 1000} seconds. Is there an endless loop?`;
  deadline = setTimeout(abort, TIME_LIMIT_MS, tooLong);
}
