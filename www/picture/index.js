import * as tf from 'tilewise';
import {byId, offerChoices, showError} from '../dom.js';
import {FILTERS} from './filters.js';
import {paintSample} from './sample.js';

const LONGEST_SIDE = 1600;

export function startPicture() {
  const [section, before] = [byId('picture'), byId('before')];
  let source;

  async function apply() {
    const filter = new Function('tf', 'image', source);
    const result = tf.tidy(() => {
      const image = tf.browser.fromPixels(before).div(255);
      const start = performance.now();
      const filtered = filter(tf, image).clipByValue(0, 1);
      byId('timing').textContent =
        `After: ${before.width} × ${before.height} in ${(performance.now() - start).toFixed(1)} ms`;
      return filtered;
    });
    await tf.browser.toPixels(result, byId('after'));
    result.dispose();
  }

  async function load(file) {
    if (!file) return;
    const picture = await createImageBitmap(file).catch(() => null);
    showError(byId('picture-error'), picture ? null : `${file.name} is not a picture that this browser can open.`);
    if (!picture) return;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
    [before.width, before.height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
    const pen = before.getContext('2d');
    pen.fillStyle = 'white';
    pen.fillRect(0, 0, before.width, before.height);
    pen.drawImage(picture, 0, 0, before.width, before.height);
    await apply();
  }

  byId('file').addEventListener('change', ({target}) => load(target.files[0]));
  for (const type of ['dragover', 'dragleave', 'drop']) {
    section.addEventListener(type, (event) => {
      event.preventDefault();
      section.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') load(event.dataTransfer.files[0]);
    });
  }
  paintSample(before);
  offerChoices(byId('filters'), Object.keys(FILTERS), (name) => {
    source = byId('filter-code').textContent = FILTERS[name];
    apply();
  });
}
