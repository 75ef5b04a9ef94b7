// Dividing takes several times as long as multiplying, so a loop multiplies where that gives the same quotient.
import * as wasm from '../../generated/wasm.js';
import {isMap, literalOf, type Node} from '../graph/graph.js';

/** Below this, a quotient by a whole number or a half lies too far from any rounding boundary for the products to cross one. */
const LARGEST_DIVISOR = 2 ** 18;

/** The divisor, if `node` divides float32 by one such as 255 or 127.5. */
export function shortDivisorOf(node: Node): number | undefined {
  const divisor = isMap(node, 'div') && node.dtype === 'float32' ? literalOf(node.inputs[1]) : undefined;
  const isShort = divisor !== undefined && divisor >= 1 && divisor < LARGEST_DIVISOR && Number.isInteger(2 * divisor);
  return isShort ? divisor : undefined;
}

/**
 * Multiplies by the reciprocal in two parts, whose sum a fused multiply-add rounds once. Only a quotient near the denormals can
 * differ, in its last bit.
 */
export function formulaForDividingBy(divisor: number): string | undefined {
  const reciprocal = 1 / divisor;
  const nearest = Math.fround(reciprocal);
  if (nearest === reciprocal) return `a ${nearest} mul`;
  if (!wasm.has_fused_multiply_add()) return undefined;
  // Both parts must be positive, or an infinity would give NaN.
  const high = nearest < reciprocal ? nearest : Math.fround(nearest * (1 - 2 ** -24));
  return `a ${high} a ${reciprocal - high} mul madd`;
}
