import * as tf from 'tilewise';
import * as linalg from 'tilewise/linalg';
import {check} from '../differences.mjs';

/** Far from singular, and positive definite whichever triangle is read. */
const steady = (a) => a.mul(0.3).add(tf.eye(a.shape.at(-1), undefined, undefined, a.dtype));

const SIDES = [[[3, 3], [3]], [[2, 3, 3], [3, 2]], [[2, 1, 3, 3], [3, 3, 1]]]; // prettier-ignore
const RECTANGLES = [[4, 2], [2, 2, 4], [3, 3]]; // prettier-ignore

// prettier-ignore
export default [
  ...SIDES.flatMap((shapes) => [
    check(`solve ${JSON.stringify(shapes)}`, shapes, (a, b) => linalg.solve(steady(a), b)),
    check(`triangularSolve ${JSON.stringify(shapes)}`, shapes, (a, b) => [true, false].map((lower) => linalg.triangularSolve(steady(a), b, lower))),
  ]),
  ...['inv', 'det', 'cholesky'].map((name) => check(name, [[2, 3, 3]], (a) => linalg[name](steady(a)))),
  check('det of singular matrices', [{values: [[[1, 2], [2, 4]], [[0, 0], [0, 0]], [[0, 1], [1, 3]]]}], linalg.det, {orders: 1}),
  check('slogdet', [[2, 3, 3]], (a) => Object.values(linalg.slogdet(steady(a).neg()))),
  // Squares do not depend on the signs of the vectors, which are arbitrary.
  check('eig', [[3, 4, 4]], (a) => Object.values(linalg.eig(a)).map((part) => part.mul(0.1))),
  check('polyfit', [[6], [6, 2]], (x, y) => linalg.polyfit(x, y, 2).mul(0.1)),
  check('eigh', [[2, 3, 3]], (a) => Object.values(linalg.eigh(a)).map((part) => part.square())),
  ...RECTANGLES.flatMap((shape) => [
    check(`svd [${shape}]`, [shape], (a) => Object.values(linalg.svd(a)).map((part) => part.square())),
    check(`pinv [${shape}]`, [shape], (a) => linalg.pinv(a).mul(0.1)),
    check(`lstsq [${shape}]`, [shape, [shape.at(-2), 2]], (a, b) => linalg.lstsq(a, b).mul(0.1)),
  ]),
];
