// Makes the library's workers misbehave. Import it before the first op, as it must see the module's bytes.
//
// A faulty worker gets a copy of the module that exports its function table. The first indirect call that a worker makes is
// to a task that it has just claimed, so a hook in the table runs at the worst moment: the caller is waiting for that task,
// and all its reads and writes are still to come.
const node = globalThis.process?.getBuiltinModule('worker_threads');
const host = node ?? globalThis;
const [RealWorker, RealModule] = [host.Worker, WebAssembly.Module];

let moduleBytes;
WebAssembly.Module = new Proxy(RealModule, {construct: (_, [bytes]) => new RealModule((moduleBytes = bytes))});

const leb = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)]);

function withTableExported(bytes) {
  const [EXPORTS, TABLE] = [7, 1];
  let at = 8;
  const number = (shift = 0) => ((bytes[at] & 127) << shift) | (bytes[at++] < 128 ? 0 : number(shift + 7));
  while (bytes[at++] !== EXPORTS) {
    const size = number();
    at += size;
  }
  const start = at;
  const end = number() + at;
  const section = [...leb(number() + 1), ...bytes.subarray(at, end), 1, 't'.charCodeAt(0), TABLE, 0];
  return Uint8Array.from([...bytes.subarray(0, start), ...leb(section.length), ...section, ...bytes.subarray(end)]);
}

/** Runs in the worker, before the library's program. */
function sabotage({fault, module, flags}) {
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
  WebAssembly.Instance = function (_, imports) {
    const instance = new Instance(module, imports);
    const table = instance.exports.t;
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
    const plan = {fault, flags, module: new RealModule(withTableExported(moduleBytes))};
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
