import {ACTIVATIONS} from './activations.js';
import {ARITHMETIC} from './arithmetic.js';
import {ATTENTION} from './attention.js';
import {BLOCKS} from './blocks.js';
import {CONTROL} from './control.js';
import {CONVOLUTIONS} from './convolutions.js';
import {CREATION} from './creation.js';
import {INDEXING} from './indexing.js';
import {NORMALIZATION} from './normalization.js';
import type {Operator} from './operator.js';
import {POOLING} from './pooling.js';
import {PRODUCTS} from './products.js';
import {QUANTIZATION} from './quantization.js';
import {RECURRENCES} from './recurrent.js';
import {REDUCTIONS} from './reductions.js';
import {RESIZING} from './resize.js';
import {SAMPLING} from './sampling.js';
import {SEARCH} from './search.js';
import {SHAPES} from './shapes.js';
import {SIGNAL} from './signal.js';
import {SLICING} from './slicing.js';

/** The manual's list of ops is written from this. A `Constant` node is a stored tensor, and so no op here. */
export const FAMILIES = {
  'Arithmetic and logic': ARITHMETIC,
  Activations: ACTIVATIONS,
  Shapes: SHAPES,
  'Slicing and joining': SLICING,
  Indexing: INDEXING,
  Searching: SEARCH,
  Reductions: REDUCTIONS,
  'New and random tensors': CREATION,
  Products: PRODUCTS,
  Convolutions: CONVOLUTIONS,
  Pooling: POOLING,
  Normalisation: NORMALIZATION,
  Attention: ATTENTION,
  'Recurrent layers': RECURRENCES,
  Images: {...RESIZING, ...SAMPLING},
  Signals: SIGNAL,
  Quantisation: {...QUANTIZATION, ...BLOCKS},
  'Control flow and sequences': CONTROL,
};

export const OPERATORS = new Map<string, Operator>(Object.values(FAMILIES).flatMap(Object.entries));
