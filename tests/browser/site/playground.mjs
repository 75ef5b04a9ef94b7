import assert from 'node:assert/strict';
import {test} from 'node:test';
import {EXAMPLES} from '../../../www/playground/examples.js';
import {Rounder} from '../../../www/playground/numbers.js';
import {browserTest} from '../../support/browser.mjs';
import {PHONE, enterCode, folder, outcomeOf, textOf, textsOf, waitForRun, waitForText} from './drive.mjs';

browserTest('each example runs, and every grid has its shape and dtype', async (open) => {
  const page = await open({folder});
  const wanted = {
    broadcastTo: 'result [2,3,4] float32',
    tile: 'result [4,6] float32',
    pad: 'mirrored [4,6] float32',
    bandPart: 'band [5,5] float32',
    indexing: 'cleared [3,4] float3202300670010110',
    gradients: 'slope [5] float321230312',
    paddedBatch: 'batch [3,4] float32',
    arithmetic: 'sum [3,4] float32',
    dtypes: 'big [1] int649007199254740993',
    compile: 'next [4] float320.281250.625',
  };
  for (const [i, name] of Object.keys(EXAMPLES).entries()) {
    await page.click(`#examples button:nth-child(${i + 1})`);
    await waitForRun(page);
    assert.equal(await textOf(page, '#error'), '', name);
    assert.ok((await textOf(page, '#output')).includes(wanted[name]), name);
  }
  assert.match(await textOf(page, '#output pre'), /clipByValue/, "the compiled function's explanation");
});

browserTest('values are exact or marked as rounded, and colours follow them', async (open) => {
  const page = await open({folder});
  const sum =
    'show({sum: tf.add([[1000], [2000]], [4, 4.5, 5, 5.5])}, [1 / 3, 0.33334, 0.1, 1004.5], [-0, NaN, 123456.7])';
  const {cells} = await outcomeOf(page, sum);
  assert.deepEqual(cells.slice(0, 4), ['1004', '1004.5', '1005', '1005.5']);
  assert.deepEqual(cells.slice(8), ['≈0.33333', '0.33334', '0.1', '1004.5', '-0', 'NaN', '123456.7']);

  await outcomeOf(page, 'show([0.33333331, 0.33333334, 1 / 3])');
  const hues = await page.$$eval('.cell', (nodes) => nodes.map((node) => node.style.getPropertyValue('--hue')));
  assert.ok(hues[0] !== hues[1] && hues[1] === hues[2], `${hues}`);
  await page.hover('.cell:last-child');
  await waitForText(page, '#exact', 'Exactly 0.33333334');
  assert.equal((await page.$$('.cell.followed')).length, 2);
  await page.mouse.move(0, 0);

  await outcomeOf(page, 'show({x: tf.range(0, 12).reshape([2, 2, 3]).div(7), y: 5})');
  assert.equal(await textOf(page, '#exact'), '', "the last run's value is gone");
  await page.focus('#drafts button:last-child');
  for (const [key, reading] of [
    ['Tab', '0 at x[0, 0, 0]'],
    ['ArrowRight', '0.14285715 at x[0, 0, 1]'],
    ['ArrowDown', '0.5714286 at x[0, 1, 1]'],
    ['PageDown', '1.4285715 at x[1, 1, 1]'],
    ['ArrowDown', '1.4285715 at x[1, 1, 1]'],
    ['Tab', '5 at y'],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await textOf(page, '#exact'), `Exactly ${reading}`, key);
  }
  await outcomeOf(page, 'throw 1');
  assert.equal(await textOf(page, '#exact'), '');
});

test('different numbers never get the same text, and the text is the number rounded', () => {
  for (const [isDouble, centre, spread] of [
    [false, 1000, 0.01],
    [false, 999.999, 0.01],
    [false, -0.5, 1],
    [false, 1e-20, 1e-24],
    [true, 1000, 1e-11],
    [true, 123456789, 5],
    [true, 1e300, 1e295],
  ]) {
    const numbers = Array.from({length: 300}, (_, i) => centre + spread * Math.sin(i));
    const values = [...new Set(isDouble ? numbers : numbers.map(Math.fround))];
    const rounder = new Rounder();
    rounder.add(values);
    const texts = values.map((value) => rounder.text(value, isDouble));
    assert.equal(new Set(texts).size, values.length, `near ${centre}`);
    values.forEach((value, i) => assert.ok(Math.abs(texts[i] / value - 1) < 1e-3, `${value} as ${texts[i]}`));
  }
  const rounder = new Rounder();
  rounder.add([1000.1234, 1001.5678, 2 / 3]);
  assert.deepEqual(
    [1000.1234, 2 / 3].map((value) => rounder.text(value, true)),
    ['1000.12', '0.6667'],
  );
});

browserTest('a long loop draws a bounded amount, and says how much it left out', async (open) => {
  const page = await open({folder});
  const large = await outcomeOf(page, 'const x = tf.ones([30, 40]); for (let i = 0; i < 100000; i++) show(x);');
  assert.equal(large.cells.length, 3600);
  assert.match(await textOf(page, '#left-out'), /leaving out 99,997 more/);

  const long = await outcomeOf(page, `console.log(new Int8Array(101), 'x'.repeat(1e6)); show(Array(300).fill({a: 1}))`);
  assert.match(long.lines[0], /^Int8Array\(101\) \[0, .*… 1 more item\] x+… and 980,\d+ more characters$/);
  assert.match(await textOf(page, '#left-out'), /leaving out 101 more/);

  const tangle = 'const all = {}; for (let i = 0; i < 100; i++) all[i] = all; console.log(all)';
  assert.match((await outcomeOf(page, tangle)).lines[0], /^\{0: \{0: .*… 100 items.* more characters$/);

  await enterCode(page, 'for (;;) console.log(1);');
  await page.waitForFunction(() => /\d,\d/.test(document.querySelector('#left-out:not([hidden])')?.textContent));
  assert.equal(await textOf(page, '#status'), 'Running…');
  await outcomeOf(page, 'show(1)');
  assert.ok(await page.$('#left-out[hidden]'));
});

browserTest('show takes several values and large ones, and text stays text', async (open) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  const large = await outcomeOf(page, 'show(tf.range(0, 1225).reshape([35, 35]), tf.range(0, 40, 1, "int32"))');
  assert.deepEqual(large.captions, ['[35,35] float32', '[40] int32']);
  assert.deepEqual(await textsOf(page, '.corner'), ['A corner of [8,8], leaving out 1,161 values']);
  assert.deepEqual(large.cells.slice(7, 9), ['7', '35']);
  await page.waitForSelector('figure:last-child > .sideways:not([hidden])');
  assert.ok(await page.$('figure:first-child > .sideways[hidden]'), 'only the grid that scrolls says so');

  await outcomeOf(page, 'show(tf.range(1, 9).div(7))');
  const isCut = (cells) => cells.some((cell) => cell.scrollWidth > cell.clientWidth);
  assert.equal(await page.$$eval('.cell', isCut), false, 'no value is cut off to make a grid fit');

  const {cells, lines} = await outcomeOf(page, `show({'<i>name</i>': ['<i>cell</i>']}); console.log('<i>line</i>')`);
  assert.deepEqual([cells, lines, await page.$('#playground i')], [['<i>cell</i>'], ['<i>line</i>'], null]);
});

browserTest("the page's own snippets, imports and logging work in the playground", async (open) => {
  const page = await open({folder});
  assert.match(await textOf(page, '#help'), /show\(x\)/);
  const [direct, backend] = await textsOf(page, '#usage pre');
  assert.deepEqual((await outcomeOf(page, direct)).lines, ['Tensor\n    [[1, 2, 3],\n     [1, 2, 3]]']);
  assert.equal((await outcomeOf(page, backend)).error, '');
  assert.match(await textOf(page, '#status'), /showed nothing/);
  const gradient = await outcomeOf(
    page,
    `import 'tilewise/tfjs';\nawait tf.setBackend('tilewise');\nshow(tf.grad((x) => x.square())(tf.scalar(3)))`,
  );
  assert.deepEqual(gradient.cells, ['6']);
  const logged = `const {det} = await import('tilewise/linalg');\nconsole.log('det', {of: det([[2]]).dataSync()}, [1n, 'a'])`;
  assert.deepEqual((await outcomeOf(page, logged)).lines, [`det {of: Float32Array(1) [2]} [1n, 'a']`]);
});

browserTest("an error gives its line and names the visitor's own call", async (open) => {
  const page = await open({folder});
  for (const [code, message] of [
    ['\nconst a = ;', /^Line 2: SyntaxError: Unexpected token$/],
    ['\n\nshow({a: undefined})', /^Line 3: show: a must be a tensor.* got undefined$/],
    ['tf.broadcastTo([1, 2], [3])', /^Line 1: broadcastTo: x of shape \[2\] does not broadcast to shape \[3\]$/],
    [`\nimport 'left-pad'`, /^Line 2: 'left-pad' is not here/],
    [`\nimport {no} from 'tilewise'`, /^Line 2: 'tilewise' exports no no$/],
  ]) {
    assert.match((await outcomeOf(page, code)).error, message);
  }
  assert.deepEqual(await textsOf(page, '#backdrop .faulty'), [`import {no} from 'tilewise'\n`]);
});

browserTest('a run frees the one before, and a long one shows that it is running', async (open) => {
  const page = await open({folder});
  const hoard = 'console.log(tf.memory().numBytes); self.kept = tf.keep(tf.zeros([1000, 1000]));';
  for (let run = 0; run < 2; run++) assert.deepEqual((await outcomeOf(page, hoard)).lines, ['0']);
  await enterCode(page, 'for (;;);');
  assert.equal(await textOf(page, '#status'), 'Running…');
  assert.ok(await page.$('#output[inert]'), 'the old result is dimmed');
  assert.deepEqual((await outcomeOf(page, 'show(7)')).cells, ['7']);
  assert.equal(await textOf(page, '#status'), '');
});
