import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {loadText, saveText} from 'tilewise/npy';
import {assertRefuses, REALS, seeded, test} from '../support/index.mjs';

const TABLE = [
  [1.5, -2],
  [3, 400],
];

const SPELLINGS = [
  '1.5 -2\n3 400',
  '  1.5 \t -2  \n\n+3.\t4e2\n\n',
  '1.5\t\t-2\n3\t\t400\n',
  '1.5,-2\r\n3,400\r\n',
  'sep=|\n1.5|-2\n3|400',
  '1.5, -2\r3,\t400\r',
  '\ufeff1.5;-2;\n;;\n3;400;\n',
  '\ufeff# x, y; z\n"1.5","\u22122" # first\n"3", 400\n,\n',
];

test('a table reads the same however it was saved', () => {
  for (const text of SPELLINGS) assert.deepEqual(loadText(text).arraySync(), TABLE, JSON.stringify(text));
});

test('what is ambiguous is refused with the line and the option that settles it', () => {
  for (const [text, message, options, want = TABLE] of [
    ['\nx,y\n1.5,-2\n3,400', /line 2, .*\{skipRows: 2\}/, {skipRows: 2}],
    ['My data\n1.5;-2\n3;400', /line 1, .*\{skipRows: 1\}/, {skipRows: 1}],
    [',0\n1.5,-2\n3,400', /line 1, .*\{skipRows: 1\}/, {skipRows: 1}],
    ['1,5;-2\n3;400', /line 1, .*\{decimal: ','\}/, {decimal: ','}],
    ['1,5 -2\n3 400', /line 1, .*\{decimal: ','\}/, {decimal: ','}],
    ['1,5\t-2\n3\t400', /line 1, .*\{decimal: ','\}/, {decimal: ','}],
    ['"1,5",-2\n3,400', /line 1, .*\{decimal: ','\}/, {decimal: ','}],
    ['1,5\n2,05', /line 2: .*\{decimal: ','\}/, {decimal: ','}, [1.5, 2.05]],
    ['1,5\n2', /line 2 .*\{decimal: ','\}/, {decimal: ','}, [1.5, 2]],
    ['Report 2024\n\nx y\n1.5 -2\n3 400', /line 1, .*\{skipRows: 3\}/, {skipRows: 3}],
    ['1.5,-2\n3,#DIV/0!', /line 2, cell 2: .*\{fillValue/, {fillValue: 400}],
    ['n/a,-2\n3,400', /line 1, cell 1: .*\{fillValue/, {fillValue: 1.5}],
    ['1.5|-2\n3|400', /line 1, .*\{delimiter\}/, {delimiter: '|'}],
    ['1.5 -2\n3 400 5', /line 2 has 3 cells, but line 1 has 2.*\{columns\}/, {columns: [0, 1]}],
    ['1.5 -2\n3', /line 2 has 1 .*\{fillValue\}/, {fillValue: 400}],
    ['1.5,-2\n3,', /line 2, cell 2: .*\{fillValue/, {fillValue: 400}],
    [
      '1\t\t3\n\t5\t6',
      /line 1, cell 2: .*\{fillValue/,
      {fillValue: 0},
      [
        [1, 0, 3],
        [0, 5, 6],
      ],
    ],
    ['a,1.5,-2\n"b, c",3,400', /line 1, cell 1: .*\{columns\}/, {columns: [1, -1]}],
  ]) {
    assertRefuses(() => loadText(text), message);
    assert.deepEqual(loadText(text, options).arraySync(), want, JSON.stringify(text));
  }
  for (const cell of ['0x10', '1e', '--1', '1_0', '5%', '1.2.3']) {
    assertRefuses(() => loadText(`1\n${cell}\n2`), /^loadText: line 2, cell 1: .* is not a number/);
  }
  assertRefuses(() => loadText('1.234,5;2', {decimal: ','}), /thousands separators/);
});

test("shapes follow loadtxt's", () => {
  const shapes = (text) => [0, 1, 2].map((minRank) => loadText(text, {minRank}).shape);
  assert.deepEqual(shapes('7'), [[], [1], [1, 1]]);
  assert.deepEqual(shapes('7 8'), [[2], [2], [1, 2]]);
  assert.deepEqual(shapes('7\n8'), [[2], [2], [2, 1]]);
  assert.deepEqual(shapes('# nothing'), [[0], [0], [0, 1]]);
});

test('integers are exact or refused', () => {
  assert.deepEqual(loadText('18446744073709551615 1e3', {dtype: 'uint64'}).arraySync(), [2n ** 64n - 1n, 1000n]);
  for (const text of ['128', '0.5', 'nan']) assertRefuses(() => loadText(text, {dtype: 'int8'}), /of dtype int8/);
  assertRefuses(() => loadText('1', {dtype: 'int8', fillValue: NaN}), /fillValue/);
});

test('what is saved reads back exactly', () => {
  const random = seeded(2);
  for (const x of [...REALS.map((dtype) => random.tensor([3, 4], dtype)), tf.tensor([-0, NaN, Infinity, -Infinity])]) {
    const text = saveText(x, {delimiter: random.pick([' ', ',', ';', '\t']), header: 'two\nlines'});
    assert.deepEqual(loadText(text, {dtype: x.dtype}).dataSync(), x.dataSync());
  }
  assert.equal(saveText(TABLE, {delimiter: ',', header: 'x,y'}), '# x,y\n1.5,-2\n3,400\n');
  assert.equal(saveText(tf.zeros([2 ** 31 - 1, 0])), '');
  assertRefuses(() => saveText([[[1]]]), /^saveText: x must be real and of rank 2 or less/);
});

test('mutated text gives a tensor or a refusal with the line', () => {
  const random = seeded(3);
  const runs = ['1', ' ', ',', '"', '1,', '1 ', '\t', '-', '\u2212', '.'].map((text) => text.repeat(3000));
  const pieces = [...' \t\r\n,;"#.-+e0\0', '', 'nan', '1e999'];
  const options = [{}, {decimal: ','}, {fillValue: 0}, {dtype: 'int64'}, {columns: [-1, 2]}];
  const outcomes = new Set();
  for (let round = 0; round < 4000; round++) {
    const characters = [...random.pick(SPELLINGS)];
    for (let edits = random.int(1, 4); edits > 0; edits--) {
      characters.splice(
        random.int(0, characters.length),
        random.int(0, 2),
        random.pick(random.next() < 0.05 ? runs : pieces),
      );
    }
    try {
      loadText(characters.join(''), random.pick(options)).dispose();
      outcomes.add('loaded');
    } catch (error) {
      assert.match(error.message, /^loadText: line \d+/);
      outcomes.add('refused');
    }
  }
  assert.equal(outcomes.size, 2);
});
