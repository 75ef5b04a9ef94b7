import {byId, element, offerChoices, showError} from '../dom.js';
import {drafts, saveDrafts} from './drafts.js';
import {EXAMPLES} from './examples.js';
import {drawTensor, followValues} from './grid.js';
import {runProgram} from './runner.js';

const TYPING_PAUSE_MS = 250;
const NO_OUTPUT = 'It ran, and showed nothing. Try show(x), x.print() or console.log(x).';

/** The last result stays, dimmed, until the new run has something to show. So a half-typed line does not blank the panel. */
function run(code) {
  const [panel, status] = [byId('output'), byId('status')];
  const hues = new Map();
  let isFirstReport = true;
  function dropLastResult() {
    if (panel.classList.contains('stale')) panel.replaceChildren();
    panel.classList.remove('stale');
  }
  panel.classList.add('stale');
  status.textContent = 'Running…';
  panel.ariaBusy = 'true';
  runProgram(code, ({output, done, error}) => {
    if (error || isFirstReport) showError(byId('error'), error);
    isFirstReport = false;
    if (output || done) dropLastResult();
    if (output) panel.append(output.grid ? drawTensor(output.grid, hues) : element('pre', {}, output.text));
    else panel.ariaBusy = 'false';
    if (panel.ariaBusy === 'false') status.textContent = done && !panel.hasChildNodes() ? NO_OUTPUT : '';
  });
}

export function startPlayground() {
  const [editor, swap] = [byId('code'), byId('swap')];
  let typing;

  function updateControls() {
    const [original, edit] = [EXAMPLES[drafts.open], drafts.edits[drafts.open]];
    swap.hidden = edit === undefined || edit === original;
    swap.textContent = editor.value === original ? 'Back to your edit' : 'Show the original';
    editor.style.height = 0;
    editor.style.height = `${editor.scrollHeight + editor.offsetHeight - editor.clientHeight}px`;
  }

  function open(code) {
    clearTimeout(typing);
    editor.value = code;
    updateControls();
    run(code);
  }

  editor.addEventListener('input', () => {
    drafts.edits[drafts.open] = editor.value;
    saveDrafts();
    updateControls();
    clearTimeout(typing);
    typing = setTimeout(() => run(editor.value), TYPING_PAUSE_MS);
  });
  swap.addEventListener('click', () => {
    open(editor.value === EXAMPLES[drafts.open] ? drafts.edits[drafts.open] : EXAMPLES[drafts.open]);
  });
  addEventListener('resize', updateControls);
  followValues(byId('output'), byId('exact'));
  offerChoices(byId('examples'), Object.keys(EXAMPLES), drafts.open, (name) => {
    drafts.open = name;
    saveDrafts();
    open(drafts.edits[name] ?? EXAMPLES[name]);
  });
}
