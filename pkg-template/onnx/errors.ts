import {Refusal} from '../core/errors.js';

/** `error`, with the place in the model where it arose in front of its message if it is a refusal. */
export const at = (place: string, error: unknown): unknown =>
  error instanceof Refusal ? new Refusal(`${place}: ${error.message}`) : error;

/** Runs `body`, and says in its refusals that they come from `place`. */
export function within<T>(place: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    throw at(place, error);
  }
}

/** A name from a model. Exporters write long paths, which differ only at their ends. */
export const quoted = (name: string): string => `'${name.length > 120 ? `...${name.slice(-120)}` : name}'`;
