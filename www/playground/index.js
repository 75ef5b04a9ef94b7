import {byId, offerChoices, showError} from '../dom.js';
import {EXAMPLES} from './examples.js';
import {drawTensor, followValues} from './grid.js';

const TYPING_PAUSE_MS = 250;
const PATIENCE_MS = 10000;

export function startPlayground() {
  const [code, tensors] = [byId('code'), byId('tensors')];
  let worker, deadline, typing;

  function finish({shown, error}) {
    clearTimeout(deadline);
    deadline = undefined;
    showError(byId('error'), error);
    tensors.classList.toggle('stale', !shown);
    const hues = new Map();
    if (shown) tensors.replaceChildren(...shown.map((tensor) => drawTensor(tensor, hues)));
  }

  function stopWorker() {
    clearTimeout(deadline);
    worker.terminate();
    worker = undefined;
  }

  function run() {
    if (deadline) stopWorker();
    worker ??= new Worker('playground/worker.js', {type: 'module'});
    worker.onmessage = ({data}) => finish(data);
    worker.postMessage(code.value);
    deadline = setTimeout(() => {
      stopWorker();
      finish({error: `Stopped after ${PATIENCE_MS / 1000} seconds. Is there an endless loop?`});
    }, PATIENCE_MS);
  }

  code.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(run, TYPING_PAUSE_MS);
  });
  followValues(tensors);
  offerChoices(byId('examples'), Object.keys(EXAMPLES), (name) => {
    code.value = EXAMPLES[name];
    run();
  });
}
