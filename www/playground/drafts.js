// The visitor's edit of each example, and which example is open. They outlast a reload where the browser allows storage.

const KEY = 'tilewise-playground';

function load() {
  try {
    return JSON.parse(localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

export const drafts = {open: undefined, edits: {}, ...load()};

export function saveDrafts() {
  try {
    localStorage.setItem(KEY, JSON.stringify(drafts));
  } catch {
    // Without storage, the edits last until the page is closed.
  }
}
