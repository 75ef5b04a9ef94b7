import * as tf from 'tilewise';
import {byId, offerChoices, showError} from '../dom.js';
import {decodePicture} from './decode.js';
import {FILTERS} from './filters.js';
import {paintSample} from './sample.js';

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

  const revealResult = () => byId('after').parentElement.scrollIntoView({block: 'nearest'});

  async function load(file) {
    if (!file) return;
    const picture = await decodePicture(file).catch(() => null);
    showError(byId('picture-error'), picture ? null : `${file.name} is not a picture that this browser can open.`);
    if (!picture) return;
    Object.assign(before, {width: picture.width, height: picture.height}).getContext('2d').putImageData(picture, 0, 0);
    await apply();
    revealResult();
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
  offerChoices(byId('filters'), Object.keys(FILTERS), undefined, (name) => {
    source = byId('filter-code').textContent = FILTERS[name];
    apply();
  });
  byId('filters').addEventListener('click', revealResult);
}
