// The visitor's edits. Each is a draft, `{key, name, origin, code}`, stored under a key of its own, so tabs never write over
// each other. `origin` is the example that it began as, which never changes.

const PREFIX = 'tilewise-draft-';
const LAST_OPEN = 'tilewise-last-open';
/** Where the first releases kept all edits, as `{edits: {name: code}}`. */
const SHARED_KEY = 'tilewise-playground';

/** The drafts that the browser refused to store. They last until the page is closed. */
const unstored = new Map();

/** A browser may forbid storage, or have no room left. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

const read = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

function write(key, value) {
  return withStorage((storage) => {
    storage.setItem(key, JSON.stringify(value));
    return true;
  });
}

export const isDraft = ({key}) => key.startsWith(PREFIX);
export const hasUnstored = () => unstored.size > 0;
export const findDraft = (key) => (key?.startsWith(PREFIX) ? (unstored.get(key) ?? read(key)) : undefined);

/** From the oldest to the newest. */
export function listDrafts() {
  const keys = new Set([...(withStorage(Object.keys) ?? []), ...unstored.keys()]);
  return [...keys].sort().map(findDraft).filter(Boolean);
}

function newDraft(source) {
  const origin = source.origin ?? {key: source.key, name: source.name};
  const taken = new Set(listDrafts().map(({name}) => name));
  let name = `${origin.name}, edited`;
  for (let count = 2; taken.has(name); count++) name = `${origin.name}, edited ${count}`;
  const [unique] = crypto.getRandomValues(new Uint32Array(1));
  return {key: `${PREFIX}${Date.now()}-${unique}`, name, origin};
}

/**
 * Saves `code` as the visitor's change to `source`, and gives the draft. That is a new one if `source` is an example, or if
 * another tab has changed or deleted it.
 */
export function saveDraft(source, code) {
  const isUnchanged = findDraft(source.key)?.code === source.code;
  const draft = {...(isUnchanged ? source : newDraft(source)), code};
  if (write(draft.key, draft)) unstored.delete(draft.key);
  else unstored.set(draft.key, draft);
  return draft;
}

export function deleteDraft({key}) {
  unstored.delete(key);
  withStorage((storage) => storage.removeItem(key));
}

export const lastOpen = () => read(LAST_OPEN);
export const setLastOpen = (key) => write(LAST_OPEN, key);

export function adoptSharedEdits() {
  for (const [name, code] of Object.entries(read(SHARED_KEY)?.edits ?? {}))
    saveDraft({key: name, name, code: ''}, code);
  if (!hasUnstored()) withStorage((storage) => storage.removeItem(SHARED_KEY));
}
