// Every op here broadcasts its operands and gives bools. Strings are ordered by their bytes.
import {comparable} from '../indexing/string-entries.js';
import {binary, unary} from './rows.js';

/**
 * `a == b`. NaN equals nothing.
 * @example
 * tf.equal([1, 2], 2).print(); // → [false, true]
 */
export const equal = binary('equal', {exact: true});
/** `a != b`. */
export const notEqual = binary('notEqual', {exact: true});
/**
 * `a < b`.
 * @example
 * tf.less([1, 2], 2).print(); // → [true, false]
 */
export const less = binary('less', {exact: true, strings: comparable});
/** `a <= b`. */
export const lessEqual = binary('lessEqual', {exact: true, strings: comparable});
/**
 * `a > b`.
 * @example
 * tf.greater([1, 2], 1).print(); // → [false, true]
 */
export const greater = binary('greater', {exact: true, strings: comparable, mirrorOf: 'less'});
/** `a >= b`. */
export const greaterEqual = binary('greaterEqual', {exact: true, strings: comparable, mirrorOf: 'lessEqual'});

/**
 * `a && b`, of bools.
 * @example
 * tf.logicalAnd([true, true], [true, false]).print(); // → [true, false]
 */
export const logicalAnd = binary('logicalAnd', {plain: 'bool'});
/** `a || b`, of bools. */
export const logicalOr = binary('logicalOr', {plain: 'bool'});
/** Whether exactly one of two bools is true. */
export const logicalXor = binary('logicalXor', {plain: 'bool'});
/** `!x`, of bools. */
export const logicalNot = unary('logicalNot', 'bool');
