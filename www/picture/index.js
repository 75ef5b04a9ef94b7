import * as javascript from 'sugar-high/lang/javascript';
import {byId, showChoices, showError} from '../dom.js';
import {highlight} from '../highlight.js';
import {decodePicture} from './decode.js';
import {FILTERS} from './filters.js';
import {paintSample} from './sample.js';

const CHOICES = Object.entries(FILTERS).map(([name, code]) => ({key: name, name, code}));

/** The filters that have run. The first run of one also compiles its kernels, and is not the one to time. */
const warm = new Set();

/** Draws the picture `before` through the filter `code` onto `after`, and gives the milliseconds that the filter took. */
async function applyFilter(code, before, after) {
  // Not imported above, so that the rest of the page need not wait for the download.
  const tf = await import('tilewise');
  const filter = new Function('tf', 'image', code);
  const {result, ms} = tf.tidy(() => {
    const image = tf.browser.fromPixels(before).div(255);
    if (!warm.has(code)) tf.tidy(() => void filter(tf, image).clipByValue(0, 1));
    warm.add(code);
    const start = performance.now();
    const result = filter(tf, image).clipByValue(0, 1);
    return {result, ms: performance.now() - start};
  });
  await tf.browser.toPixels(result, after).finally(() => result.dispose());
  return ms;
}

export function startPicture() {
  const [section, before, after, error] = ['picture', 'before', 'after', 'picture-error'].map(byId);
  let filter;

  async function apply() {
    try {
      const ms = await applyFilter(filter.code, before, after);
      // Some browsers' clocks count whole milliseconds.
      const time = ms < 1 ? 'under 1' : ms.toFixed(0);
      byId('timing').textContent = `After: ${filter.name}, ${before.width} × ${before.height} in ${time} ms`;
    } catch ({message}) {
      showError(error, `The filter did not run: ${message}`);
    }
  }

  function select(choice) {
    filter = choice;
    showChoices(byId('filters'), CHOICES, filter.key, choose);
    byId('filter-code').innerHTML = highlight(filter.code, javascript);
  }

  function choose(choice) {
    select(choice);
    showError(error, null);
    apply();
  }

  const revealResult = () => after.parentElement.scrollIntoView({block: 'nearest'});

  async function load(file) {
    if (!file) return;
    const picture = await decodePicture(file).catch(() => null);
    showError(error, picture ? null : `${file.name} is not a picture that this browser can open.`);
    if (!picture) return;
    const {pixels, shrunkFrom} = picture;
    Object.assign(before, {width: pixels.width, height: pixels.height}).getContext('2d').putImageData(pixels, 0, 0);
    byId('scaling').textContent = shrunkFrom ? `Before, scaled down from ${shrunkFrom.join(' × ')}` : 'Before';
    await apply();
    revealResult();
  }

  byId('file').addEventListener('change', ({target}) => {
    load(target.files[0]);
    // Otherwise choosing the same file again would be no change.
    target.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop']) {
    section.addEventListener(type, (event) => {
      event.preventDefault();
      section.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') load(event.dataTransfer.files[0]);
    });
  }
  paintSample(before);
  select(CHOICES[0]);
  // Starting the library holds the page up for a moment, so that waits until the section is in sight.
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some(({isIntersecting}) => isIntersecting)) return;
    watcher.disconnect();
    apply();
  });
  watcher.observe(section);
  byId('filters').addEventListener('click', revealResult);
}
