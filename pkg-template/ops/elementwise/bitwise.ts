// Ops on the bits of integers. Those with two operands broadcast them.
import {binary, unary} from './rows.js';

const INTEGERS = {plain: 'int32', exact: true} as const;

/** `a & b`, of integers or bools. */
export const bitwiseAnd = binary('bitwiseAnd', INTEGERS);
/** `a | b`, of integers or bools. */
export const bitwiseOr = binary('bitwiseOr', INTEGERS);
/** `a ^ b`, of integers or bools. */
export const bitwiseXor = binary('bitwiseXor', INTEGERS);
/** `~x`, of integers or bools. */
export const bitwiseNot = unary('bitwiseNot', 'int32');
/** `a << b`. A count that is negative or at least the width gives 0. */
export const leftShift = binary('leftShift', INTEGERS);
/** `a >> b`, which copies the sign bit of a signed integer. A count that is negative or at least the width leaves only that. */
export const rightShift = binary('rightShift', INTEGERS);
/** The number of set bits in each integer, as uint8. */
export const populationCount = unary('populationCount', 'int32');
