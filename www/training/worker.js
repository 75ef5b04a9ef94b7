// Trains in bursts, one for each message. The first message brings the points.
import * as tf from 'tilewise';
import {NETWORK, STEPS} from './network.js';

/** About two frames. */
const BURST_MS = 30;
const FIRST_LEARNING_RATE = 0.006;
/** The side of the square of places at which the network is asked, for its picture. */
const SIDE = 128;

const axis = tf.linspace(1 / SIDE - 1, 1 - 1 / SIDE, SIDE);
const places = tf.stack(tf.meshgrid(axis, axis), 2).reshape([-1, 2]);

let network;
let steps = 0;

function networkFor({points, labels}) {
  const build = new Function('tf', 'points', 'labels', `${NETWORK} return {predict, optimizer, step};`);
  return build(tf, tf.tensor(points), tf.tensor(labels, [labels.length, 1]));
}

/** Gives the loss of each step. */
function burst() {
  const end = performance.now() + BURST_MS;
  const losses = [];
  do {
    network.optimizer.learningRate = FIRST_LEARNING_RATE * (1 - steps / STEPS);
    losses.push(tf.tidy(() => network.step().arraySync()));
    steps++;
  } while (steps < STEPS && performance.now() < end);
  return losses;
}

self.onmessage = ({data}) => {
  network ??= networkFor(data);
  const start = performance.now();
  const losses = burst();
  const ms = performance.now() - start;
  const chances = tf.tidy(() => network.predict(places).sigmoid().dataSync());
  self.postMessage({losses, ms, chances});
};
