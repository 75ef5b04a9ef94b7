// One library with one setting, in a worker of its own.

/** The slowest job takes about a second on a laptop. */
const TIME_LIMIT_MS = 60000;

export class Contestant {
  #worker;
  #fail;
  /** Resolves once the worker is of no more use, which may be before it is asked anything. */
  #failure = new Promise((resolve) => (this.#fail = (error) => resolve({error})));

  constructor(script, setting) {
    this.setting = setting;
    this.#worker = new Worker(`benchmark/${script}.js`, {type: 'module'});
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.stop(event.message || 'its script did not load');
    };
  }

  /** Gives `{ms}` or `{error}`. */
  async time(job, form) {
    const answer = new Promise((resolve) => (this.#worker.onmessage = ({data}) => resolve(data)));
    this.#worker.postMessage({job, form, setting: this.setting});
    const deadline = setTimeout(() => this.stop(`it gave no answer in ${TIME_LIMIT_MS / 1000} s`), TIME_LIMIT_MS);
    const result = await Promise.race([this.#failure, answer]);
    clearTimeout(deadline);
    return result;
  }

  /** Fails this and every later job with `reason`. */
  stop(reason) {
    this.#worker.terminate();
    this.#fail(reason);
  }
}
