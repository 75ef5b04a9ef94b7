import type {Rules} from '../rule.js';
import {DENSE} from './dense.js';
import {ELEMENTWISE} from './elementwise.js';
import {IMAGE} from './image.js';
import {INDEXING} from './indexing.js';
import {LAYOUT} from './layout.js';
import {REDUCE} from './reduce.js';
import {SIGNAL} from './signal.js';
import {WINDOWS} from './windows.js';

/** Joined by a call, because a bundler cannot drop an object that spreads others. */
export const RULES: Rules = Object.assign({}, DENSE, ELEMENTWISE, IMAGE, INDEXING, LAYOUT, REDUCE, SIGNAL, WINDOWS);
