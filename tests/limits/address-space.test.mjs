// Starting where the engine will not reserve 4 GiB.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {test} from 'node:test';
import {root} from '../../scripts/toolchain.mjs';

/** Reports on a fresh process that runs `prelude` before its first op. `launcher` is the command that stands for `node`. */
function start(prelude, launcher = [process.execPath]) {
  const program = `
    import * as tf from 'tilewise';
    ${prelude};
    const outcome = {};
    try {
      outcome.sum = tf.ones([1 << 20]).sum().arraySync();
      await tf.ready();
      outcome.threads = tf.getThreadsCount();
      outcome.limit = tf.memory().limitBytes / 2 ** 20;
      tf.tidy(() => [0, 1, 2].map(() => tf.zeros([2 ** 29 - 1])));
    } catch (error) {
      outcome.error = String(error);
    }
    console.log(JSON.stringify(outcome));`;
  const [command, ...options] = launcher;
  return JSON.parse(execFileSync(command, [...options, '--input-type=module', '--eval', program], {cwd: root}));
}

/** A prelude that asks for two threads, and has the engine refuse every memory whose `maximum` and `shared` meet `condition`. */
const refusing = (condition) => `
  tf.setThreadsCount(2);
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [{initial, maximum = 65536, shared}]) {
      if (${condition}) throw new RangeError('no room');
      return new Memory({initial, maximum, shared});
    },
  })`;

test('a smaller maximum is tried, and keeps the threads', () => {
  const {sum, threads, limit, error} = start(refusing('maximum > 10000'));
  assert.deepEqual([sum, threads, limit], [1 << 20, 2, 512]);
  assert.match(error, /^Error: zeros: .*out of memory.*the limit is 536870912/);
});

test('without shared memory, everything runs on one thread', () => {
  const {sum, threads, limit} = start(refusing('shared || maximum > 20000'));
  assert.deepEqual([sum, threads, limit], [1 << 20, 1, 1024]);
});

test('with no memory at all, the error names the op and the cause', () => {
  assert.match(start(refusing('maximum > 1000')).error, /^Error: ones: out of memory: .*no room/);
});

const canLimit = process.platform === 'linux' && process.allowedNodeEnvironmentFlags.has('--disable-wasm-trap-handler');

test('it starts in 2 GB of addresses', {skip: !canLimit && 'this needs Linux and Node 20.15'}, () => {
  const limited = ['sh', '-c', 'ulimit -v 2000000; exec "$0" "$@"', process.execPath, '--disable-wasm-trap-handler'];
  const {sum, error} = start('', limited);
  assert.equal(sum, 1 << 20);
  assert.match(error, /^Error: zeros: .*out of memory/);
});
