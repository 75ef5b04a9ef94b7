import * as tf from 'tilewise';
import {serveTimings} from './timer.js';

serveTimings(tf, async (threads) => {
  tf.setThreadsCount(threads);
  await tf.ready();
  if (tf.getThreadsCount() !== threads) throw new Error(`only ${tf.getThreadsCount()} of ${threads} threads started`);
});
