// What the two commands share.
import {parseArgs} from 'node:util';
import {WEIGHTS} from './layers.mjs';

/** Calls `main(words, values)` with the command line's arguments. A failure ends the process with its message alone. */
export async function command(usage, options, main) {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    const {positionals, values} = parseArgs({allowPositionals: true, options: {...options, help: {type: 'boolean'}}});
    if (values.help) console.log(usage);
    else await main(positionals, values);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}

export function positiveInteger(text, option) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${option} must be a whole number from 1 up, got '${text}'`);
  return Number(text);
}

export function weightsNamed(name) {
  if (!Object.hasOwn(WEIGHTS, name))
    throw new Error(`--weights must be one of ${Object.keys(WEIGHTS).join(', ')}, got '${name}'`);
  return name;
}
