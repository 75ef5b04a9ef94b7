// Makes the library's workers misbehave.
//
// The first indirect call that a worker makes is to a task that it has just claimed, so a hook in its function table runs at
// the worst moment: the caller is waiting for that task, and all its reads and writes are still to come.
const node = globalThis.process?.getBuiltinModule('worker_threads');
const host = node ?? globalThis;
const RealWorker = host.Worker;

/** Runs in the worker, before the library's program. */
function sabotage({fault, flags}) {
  const [STRUCK, RELEASED, FINISHED] = [0, 1, 2];
  const hang = (ms) => Atomics.wait(flags, RELEASED, 0, ms);
  if (fault === 'starts late') hang();
  if (fault === 'cannot start') throw new Error('no start');
  const strike = {
    'is slow': () => hang(300),
    stalls: () => hang(),
    traps: () => {
      throw new WebAssembly.RuntimeError('unreachable');
    },
    dies: () => (globalThis.process ? process.exit() : hang()),
  }[fault];
  if (!strike) return;
  // (module (import "a" "b" (func (param i32 i32))) (export "c" (func 0))), as a table holds only wasm functions.
  const hex = '0061736d01000000 01060160027f7f00 020701016101620000 07050101630000';
  const adapter = new WebAssembly.Module(Uint8Array.from(hex.match(/\w\w/g), (byte) => parseInt(byte, 16)));
  const {Instance} = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    // Modules that `compile` generates are left alone.
    WebAssembly.Instance = Instance;
    const instance = new Instance(module, imports);
    const table = instance.exports.__indirect_function_table;
    const originals = Array.from({length: table.length}, (_, i) => table.get(i));
    originals.forEach((original, i) => {
      const hook = (closure, index) => {
        originals.forEach((each, i) => table.set(i, each));
        Atomics.store(flags, STRUCK, 1);
        strike();
        original(closure, index);
        Atomics.store(flags, FINISHED, 1);
      };
      if (original?.length === 2) table.set(i, new Instance(adapter, {a: {b: hook}}).exports.c);
    });
    return instance;
  };
}

/** Gives the next worker a fault. It also ignores `terminate` until it is released, as a real one may for a while. */
export function spoilNextWorker(fault) {
  const flags = new Int32Array(new SharedArrayBuffer(12));
  host.Worker = function (script, options) {
    host.Worker = RealWorker;
    const plan = {fault, flags};
    let worker;
    if (node) {
      const prelude = `(${sabotage})(process.getBuiltinModule('worker_threads').workerData.plan);`;
      worker = new RealWorker(prelude + script, {...options, workerData: {...options.workerData, plan}});
    } else {
      const prelude = `onmessage = ({data}) => { (${sabotage})(data); importScripts('${script}'); }`;
      worker = new RealWorker(URL.createObjectURL(new Blob([prelude], {type: 'text/javascript'})));
      worker.postMessage(plan);
    }
    const terminate = worker.terminate.bind(worker);
    worker.terminate = () => (fault !== 'stalls' || Atomics.load(flags, 1)) && terminate();
    return worker;
  };
  return {
    hasStruck: () => Atomics.load(flags, 0) === 1,
    hasFinishedTask: () => Atomics.load(flags, 2) === 1,
    release() {
      Atomics.store(flags, 1, 1);
      Atomics.notify(flags, 1);
    },
  };
}
