// Results recorded from TensorFlow 2.22 and NumPy 2.4.
import {readFileSync} from 'node:fs';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';
import {check, decode} from '../support/vectors.mjs';

const cases = JSON.parse(readFileSync(new URL('../vectors/ops.json', import.meta.url), 'utf8'));

for (const name of new Set(cases.map(({op}) => op))) {
  test(`${name} gives the recorded results`, () => {
    const op = name.split('.').reduce((scope, key) => scope[key], tf);
    for (const {args, want, throws, tol} of cases.filter((each) => each.op === name)) {
      const inputs = decode(args);
      if (throws) assertRefuses(() => op(...inputs), new RegExp(`^${name}: `));
      else check(op(...inputs), want, (got, wanted) => Math.abs(got - wanted) < tol * Math.abs(wanted));
      args.forEach((arg, i) => arg?.dtype && check(inputs[i], arg));
    }
  });
}
