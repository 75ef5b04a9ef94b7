// The search box of the top bar. The manual's text is loaded when it is first needed.
import {byId, counted, element} from '../dom.js';
import {searcherOf} from './engine.js';

const MOST_RESULTS = 30;

function loadSearcher(site) {
  return new Promise((onload, onerror) => {
    document.head.append(element('script', {src: new URL('manual/passages.js', site), onload, onerror}));
  }).then(() => searcherOf(self.manualPassages));
}

function drawResult({url, page, heading, excerpt}, position, site) {
  const marked = excerpt.map((piece, i) => (i % 2 ? element('mark', {}, piece) : piece));
  return element(
    'a',
    {id: `result-${position}`, href: new URL(url, site), role: 'option', tabIndex: -1},
    element('b', {}, heading),
    element('small', {}, page === heading ? '' : page),
    element('span', {}, ...marked),
  );
}

function summaryOf(total, query) {
  if (total === 0) return `Nothing in the manual matches “${query}”.`;
  return total > MOST_RESULTS ? `The best ${MOST_RESULTS} of ${counted(total, 'result')}` : counted(total, 'result');
}

/** `site` is the URL of the site's root. */
export function startSearch(site) {
  const [box, input, panel, status, list] = ['search', 'query', 'found', 'search-status', 'results'].map(byId);
  let loading;
  let selected = 0;

  function setOpen(isOpen) {
    panel.hidden = !isOpen;
    input.ariaExpanded = isOpen;
  }

  function select(position) {
    const results = [...list.children];
    selected = (position + results.length) % results.length;
    results.forEach((result, i) => (result.ariaSelected = i === selected));
    input.setAttribute('aria-activedescendant', results[selected]?.id ?? '');
    results[selected]?.scrollIntoView({block: 'nearest'});
  }

  async function update() {
    setOpen(input.value.trim() !== '');
    if (!loading) status.textContent = 'Loading…';
    loading ??= loadSearcher(site).catch(() => (loading = undefined));
    const search = await loading;
    if (!search) {
      status.textContent = 'The search did not load. Check the connection, and type to try again.';
      return;
    }
    const query = input.value.trim();
    const {total, best} = search(query, MOST_RESULTS);
    status.textContent = summaryOf(total, query);
    list.replaceChildren(...best.map((result, i) => drawResult(result, i, site)));
    panel.scrollTop = 0;
    select(0);
  }

  async function onKey(event) {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (step) {
      event.preventDefault();
      if (panel.hidden) update();
      else select(selected + step);
    } else if (event.key === 'Escape') {
      setOpen(false);
    } else if (event.key === 'Enter' && !event.isComposing && !panel.hidden) {
      await loading;
      list.children[selected]?.click();
    }
  }

  input.addEventListener('focus', update);
  input.addEventListener('input', update);
  input.addEventListener('keydown', onKey);
  // A result on this very page loads nothing, and the list would go on covering it.
  list.addEventListener('click', () => {
    setOpen(false);
    input.blur();
  });
  box.addEventListener('focusout', ({relatedTarget}) => box.contains(relatedTarget) || setOpen(false));
  addEventListener('keydown', (event) => {
    const isSlash = event.key === '/' && !event.target.matches('input, textarea');
    if (!isSlash && !(event.key === 'k' && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
