import * as javascript from 'sugar-high/lang/javascript';
import {byId, counted, showChoices, showError} from '../dom.js';
import {highlight} from '../highlight.js';
import {drawChances, drawLosses, drawPoints} from './draw.js';
import {NETWORK} from './network.js';
import {PATTERNS, sample} from './patterns.js';
import {Run} from './run.js';

const CHOICES = Object.keys(PATTERNS).map((name) => ({key: name, name}));

function actionFor({isTraining, isOver, losses}) {
  if (isTraining) return 'Stop';
  if (isOver) return 'Restart';
  return losses.length ? 'Go on' : 'Train';
}

function show(run) {
  const {losses, error} = run;
  const loss = losses.at(-1)?.toPrecision(2);
  byId('train').textContent = actionFor(run);
  byId('steps').textContent = losses.length.toLocaleString('en');
  byId('loss').textContent = loss ?? '–';
  byId('rate').textContent = loss ? Math.round(run.stepsPerSecond).toLocaleString('en') : '–';
  // A screen reader hears only where training stops, not each change on the way.
  const hasStopped = loss && !run.isTraining;
  byId('trained').textContent = hasStopped ? `The loss is ${loss} after ${counted(losses.length, 'step')}.` : '';
  showError(byId('training-error'), error && `The training failed: ${error}`);
  drawChances(run.chances);
  drawLosses(losses);
}

export function startTraining() {
  let pattern, run;

  function prepare(name) {
    pattern = name;
    showChoices(byId('patterns'), CHOICES, pattern, choose);
    const examples = sample(pattern);
    drawPoints(examples);
    run?.end();
    run = new Run(examples, () => show(run));
  }

  function choose({name}) {
    prepare(name);
    run.train();
    show(run);
  }

  byId('train').addEventListener('click', () => {
    if (run.isOver) prepare(pattern);
    if (run.isTraining) run.pause();
    else run.train();
    show(run);
  });
  byId('network').innerHTML = highlight(NETWORK, javascript);
  prepare(CHOICES[0].name);
  show(run);
}
