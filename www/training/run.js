// One network's training, in a worker of its own. The worker rests unless it is asked for more, so it never runs ahead of the page.
import {STEPS} from './network.js';

export class Run {
  /** The loss of each step so far. */
  losses = [];
  /** The chance of label 1, as the network now sees it, at each place of a square. */
  chances;
  error;
  isTraining = false;
  #ms = 0;
  #isAsking = false;
  #worker;
  #examples;
  #onChange;

  /** `examples` are `{points, labels}`. */
  constructor(examples, onChange) {
    this.#examples = examples;
    this.#onChange = onChange;
  }

  get isOver() {
    return this.losses.length === STEPS || this.error !== undefined;
  }

  /** It leaves out the time for drawing. */
  get stepsPerSecond() {
    return (1000 * this.losses.length) / this.#ms;
  }

  train() {
    this.#worker ??= this.#startWorker();
    this.isTraining = true;
    this.#ask();
  }

  pause() {
    this.isTraining = false;
  }

  end() {
    this.pause();
    this.#worker?.terminate();
  }

  #ask() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    this.#worker.postMessage(this.losses.length ? null : this.#examples);
  }

  #startWorker() {
    const worker = new Worker('training/worker.js', {type: 'module'});
    worker.onmessage = ({data: {losses, ms, chances}}) => {
      this.#isAsking = false;
      this.losses.push(...losses);
      this.#ms += ms;
      this.chances = chances;
      if (this.isOver) this.end();
      if (this.isTraining) this.#ask();
      this.#onChange();
    };
    worker.onerror = (event) => {
      event.preventDefault();
      this.error = event.message || 'its script did not load';
      this.end();
      this.#onChange();
    };
    return worker;
  }
}
