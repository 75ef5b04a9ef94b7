import assert from 'node:assert/strict';
import {browserTest, ISOLATED, siteOf} from '../support/browser.mjs';

const PICTURE = [
  [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
  ],
  [
    [10, 20, 30],
    [40, 50, 60],
    [70, 80, 90],
  ],
];

// On an isolated page the wasm memory is shared, and a canvas takes no view of it.
for (const [kind, headers] of Object.entries({ordinary: {}, isolated: ISOLATED})) {
  browserTest(`a drawn picture is read back from each kind of source on an ${kind} page`, async (open) => {
    const page = await open(await siteOf(undefined, headers));
    const results = await page.evaluate(async (picture) => {
      const {tf} = globalThis;
      const [canvas, offscreen, image] = [document.createElement('canvas'), new OffscreenCanvas(9, 9), new Image()];
      tf.browser.draw(picture, canvas);
      await tf.browser.toPixels(tf.div(picture, 255), offscreen);
      image.src = canvas.toDataURL();
      await image.decode();
      const presenter = Object.assign(document.createElement('canvas'), {width: 3, height: 2});
      presenter.getContext('bitmaprenderer').transferFromImageBitmap(await createImageBitmap(canvas));
      const imageData = canvas.getContext('2d').getImageData(0, 0, 3, 2);
      const sources = [canvas, offscreen, image, presenter, imageData, await createImageBitmap(canvas)];
      return Promise.all(sources.map(async (source) => (await tf.browser.fromPixelsAsync(source)).array()));
    }, PICTURE);
    assert.deepEqual(results, Array(6).fill(PICTURE));
  });
}

browserTest('a playing video is read at its own size', async (open) => {
  const page = await open(await siteOf());
  const [shape, pixel] = await page.evaluate(async () => {
    const {tf} = globalThis;
    const [canvas, video] = [document.createElement('canvas'), document.createElement('video')];
    tf.browser.draw(tf.broadcastTo([1, 0, 0], [32, 48, 3]), canvas);
    const painter = setInterval(() => canvas.getContext('2d').fillRect(0, 0, 1, 1), 20);
    Object.assign(video, {width: 5, height: 5, muted: true, srcObject: canvas.captureStream()});
    await video.play();
    const frame = tf.browser.fromPixels(video);
    clearInterval(painter);
    return [frame.shape, frame.arraySync()[16][24]];
  });
  assert.deepEqual(shape, [32, 48, 3]);
  assert.deepEqual(
    pixel.map((level) => level > 127),
    [true, false, false],
  );
});

browserTest('alpha is drawn and read, and an image that has not loaded is refused', async (open) => {
  const page = await open(await siteOf());
  const results = await page.evaluate(() => {
    const {tf} = globalThis;
    const canvas = document.createElement('canvas');
    const opacities = [1, 0.5, 0].map((alpha) => {
      tf.browser.draw([[255]], canvas, {imageOptions: {alpha}});
      return tf.browser.fromPixels(canvas, 4).dataSync()[3];
    });
    try {
      return tf.browser.fromPixels(new Image()).shape;
    } catch (error) {
      return [opacities, error.message];
    }
  });
  assert.deepEqual(results, [[255, 128, 0], 'browser.fromPixels: pixels is 0 by 0; has it loaded?']);
});
