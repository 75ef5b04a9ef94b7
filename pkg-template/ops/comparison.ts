// Every op here broadcasts its operands and gives bools.
import {binary, unary} from '../core/elementwise.js';

/** `a == b`. NaN equals nothing. */
export const equal = binary('equal', {exact: true});
/** `a != b`. */
export const notEqual = binary('notEqual', {exact: true});
/** `a < b`. */
export const less = binary('less', {exact: true});
/** `a <= b`. */
export const lessEqual = binary('lessEqual', {exact: true});
/** `a > b`. */
export const greater = binary('greater', {exact: true, mirrorOf: 'less'});
/** `a >= b`. */
export const greaterEqual = binary('greaterEqual', {exact: true, mirrorOf: 'lessEqual'});

/** `a && b`, of bools. */
export const logicalAnd = binary('logicalAnd', {plain: 'bool'});
/** `a || b`, of bools. */
export const logicalOr = binary('logicalOr', {plain: 'bool'});
/** Whether exactly one of two bools is true. */
export const logicalXor = binary('logicalXor', {plain: 'bool'});
/** `!x`, of bools. */
export const logicalNot = unary('logicalNot', 'bool');
