// One set of workers, from their start until the last has left and their stacks can be freed.
import * as wasm from '../generated/wasm.js';
import {runtime} from './loader.js';
import {logicalCores, maySleep, startWorker, type Thread} from './workers.js';

/**
 * `settled` waits up to 5 s for workers to start. It counts timer ticks, so that time in which this thread is blocked does
 * not count.
 */
const TICK_MS = 100;
const START_TICKS = 50;

export class Crew {
  /** Resolves when every worker has started or failed to, or has had its time. Those that come later still join. */
  readonly settled: Promise<void>;
  #settle!: () => void;
  /** Where Rust keeps it, or 0 once it is freed. */
  #address: number;
  #dismissed = false;
  /** By seat, the workers that may yet touch the memory. */
  readonly #workers = new Map<number, Thread>();
  readonly #running = new Set<number>();

  /** Starts as many of `size - 1` workers as the host allows. */
  constructor(readonly size: number) {
    const {module, memory} = runtime();
    const crew = (this.#address = wasm.crew_new(size, size > logicalCores(), maySleep()));
    this.settled = new Promise((resolve) => {
      // The timer also keeps Node alive meanwhile, which the workers do not.
      let ticks = 0;
      const timer = setInterval(() => ++ticks === START_TICKS && this.#settle(), TICK_MS);
      this.#settle = () => {
        clearInterval(timer);
        resolve();
      };
    });
    try {
      for (let seat = 1; crew && seat < size; seat++) {
        const assignment = {module, memory, crew, seat, stackTop: wasm.crew_stack_top(crew, seat)};
        const events = {started: () => this.#started(seat), left: () => this.#left(seat)};
        this.#workers.set(seat, startWorker(assignment, events));
      }
    } catch {
      // The caller does the work of those that could not start.
    }
    this.#update();
  }

  /** The threads that are running, the caller included. */
  get threads(): number {
    return 1 + this.#running.size;
  }

  /** Whether every seat has a worker, running or on its way. */
  get isWhole(): boolean {
    return 1 + this.#workers.size === this.size;
  }

  /** Asks the workers to leave. */
  dismiss(): void {
    this.#dismissed = true;
    if (this.#address) wasm.crew_dismiss(this.#address);
    this.#update();
  }

  /** Also stops those that do not answer. Stopping takes time, so their stacks are kept until they are heard to have left. */
  terminate(): void {
    this.dismiss();
    for (const worker of this.#workers.values()) worker.terminate();
  }

  #started(seat: number): void {
    if (this.#workers.has(seat)) this.#running.add(seat);
    this.#update();
  }

  #left(seat: number): void {
    this.#workers.get(seat)?.terminate();
    this.#workers.delete(seat);
    const wasRunning = this.#running.delete(seat);
    if (wasRunning && !this.#dismissed) console.warn(`tilewise: lost a worker, and going on with ${this.threads}`);
    this.#update();
  }

  #update(): void {
    if (this.#dismissed || this.#running.size === this.#workers.size) this.#settle();
    if (!this.#address) return;
    if (!this.#dismissed) wasm.crew_activate(this.#address, this.threads);
    if (this.#workers.size === 0) {
      wasm.crew_free(this.#address);
      this.#address = 0;
    }
  }
}
