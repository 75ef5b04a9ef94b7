import * as tfjs from '@tensorflow/tfjs-core';
import * as own from 'tilewise';
import * as npy from 'tilewise/npy';
import * as backend from 'tilewise/tfjs';
import {use} from './use.js';

globalThis.outcome = use({own, npy, tfjs, backend});
if (globalThis.WorkerGlobalScope) globalThis.outcome.then(postMessage, reportError);
