// Loaded before a test file, makes it run on two threads.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';

tf.setThreadsCount(2);
await tf.ready();
assert.equal(tf.getThreadsCount(), 2, 'the worker has started');
