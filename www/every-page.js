// What the home page and each page of the manual have in common.
import {byId} from './dom.js';
import {startSearch} from './search/index.js';

const FEEDBACK_MS = 2000;

async function copy(button) {
  const code = button.closest('.code').querySelector('code');
  button.ariaLive = 'polite';
  try {
    await navigator.clipboard.writeText(code.textContent.trimEnd());
    button.textContent = 'Copied';
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = 'Selected: now copy it';
  }
  setTimeout(() => (button.textContent = 'Copy'), FEEDBACK_MS);
}

addEventListener('click', ({target}) => {
  if (target.matches('.copy')) copy(target);
  // On a phone, the list of pages covers the section that it leads to.
  if (target.matches('#contents a')) byId('contents').togglePopover(false);
});

// A long list of pages opens with this one in sight.
const thisPage = document.querySelector('#contents [aria-current]');
if (thisPage) byId('contents').scrollTop = thisPage.offsetTop - innerHeight / 2;

startSearch(new URL('.', document.currentScript.src));
