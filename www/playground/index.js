// The playground. What it has open is a source, `{key, name, code}`: one of its examples, one of the manual's, or a draft.
import {byId, showChoices, showError} from '../dom.js';
import * as drafts from './drafts.js';
import {startEditor} from './editor.js';
import {EXAMPLES} from './examples.js';
import {startResults} from './results.js';

const TYPING_PAUSE_MS = 250;
const NOT_STORED = 'This browser is not storing your edits. Copy them before you leave the page.';
const NOT_FOUND = 'The code that this link names is not here or did not load, so this is the first example.';

const OWN_EXAMPLES = Object.entries(EXAMPLES).map(([name, code]) => ({key: name, name, code}));

/** A link names its code and does not hold it, so that following one can run nothing but our examples. */
async function findInManual(key) {
  const examples = await fetch('manual/examples.json')
    .then((response) => response.json())
    .catch(() => []);
  return examples.find((example) => example.key === key);
}

const findAtHand = (key) => OWN_EXAMPLES.find((example) => example.key === key) ?? drafts.findDraft(key);

/** On a phone the examples are one row that scrolls. */
function centrePressed(row) {
  const pressed = row.querySelector('[aria-pressed=true]');
  if (pressed) row.scrollLeft = pressed.offsetLeft - (row.clientWidth - pressed.offsetWidth) / 2;
}

export function startPlayground() {
  const editor = startEditor(onInput);
  const run = startResults(editor.markLine);
  /** The manual's example is a choice too, once it has been opened. */
  const examples = [...OWN_EXAMPLES];
  let current = {...OWN_EXAMPLES[0], code: ''};
  let typing;

  function updateControls() {
    showChoices(byId('examples'), examples, current.key, choose);
    showChoices(byId('drafts'), drafts.listDrafts(), current.key, ({key}) => openByKey(key));
    byId('original').hidden = byId('delete').hidden = !drafts.isDraft(current);
    Object.assign(byId('source'), {hidden: !current.url, href: current.url ?? ''});
    showError(byId('notice'), drafts.hasUnstored() ? NOT_STORED : null);
  }

  function runNow() {
    clearTimeout(typing);
    run(current.code);
  }

  /** The address says what this tab has open, for a reload. Storage says it for the next visit. */
  function remember() {
    history.replaceState(null, '', `?${new URLSearchParams({open: current.key})}${location.hash}`);
    if (!current.url) drafts.setLastOpen(current.key);
  }

  function open(source) {
    current = source;
    editor.show(source.code);
    updateControls();
    centrePressed(byId('examples'));
    runNow();
  }

  function choose(source) {
    open(source);
    remember();
  }

  async function openByKey(key) {
    const before = current;
    const source = findAtHand(key) ?? (await findInManual(key));
    // The visitor may have moved on while the manual's examples loaded.
    if (current !== before) return;
    if (source?.url && !examples.some((example) => example.key === key)) examples.push(source);
    choose(source ?? OWN_EXAMPLES[0]);
    if (!source) showError(byId('notice'), NOT_FOUND);
  }

  function save(code) {
    const {key} = current;
    current = drafts.saveDraft(current, code);
    if (current.key !== key) remember();
    updateControls();
  }

  function onInput(code) {
    save(code);
    clearTimeout(typing);
    typing = setTimeout(runNow, TYPING_PAUSE_MS);
  }

  /** If another tab has changed the draft that is open here, this tab's version lives on as a draft of its own. */
  function onStorageChange() {
    const stored = drafts.findDraft(current.key);
    if (stored && stored.code !== current.code) save(current.code);
    else updateControls();
  }

  /** The button that was pressed is about to be hidden, so the focus moves on. */
  async function showOriginal() {
    await openByKey(current.origin.key);
    byId('rerun').focus();
  }

  byId('rerun').addEventListener('click', runNow);
  byId('code').addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    runNow();
  });
  byId('original').addEventListener('click', showOriginal);
  byId('delete').addEventListener('click', () => {
    if (!confirm(`Delete “${current.name}”? This cannot be undone.`)) return;
    drafts.deleteDraft(current);
    showOriginal();
  });
  addEventListener('storage', onStorageChange);
  // A page that comes back from the history has missed its storage events.
  addEventListener('pageshow', ({persisted}) => persisted && onStorageChange());
  addEventListener('beforeunload', (event) => drafts.hasUnstored() && event.preventDefault());

  drafts.adoptSharedEdits();
  const linked = new URLSearchParams(location.search).get('open');
  if (linked) openByKey(linked);
  else open(findAtHand(drafts.lastOpen()) ?? OWN_EXAMPLES[0]);
}
