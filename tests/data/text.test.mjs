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
  '1.5\t\t-2\n3.0000000\t400\n',
  '1.5\t-2\t\n\t\n3\t400\t# note\n',
  '1.5 -2\t# a, b\n3 400 #run 2',
  '#####\n# "title\n#####\n#X,Y\n#RATE,100\n1.5,-2\n#9,9\n#TODO!\n#comment\n## 2 ##\n####\n3,400 # was 3,4\n# 5,6',
  '1.5,-2\r\n3,400\r\n',
  'sep=|\n1.5|-2\n3|400',
  '1,5;-2\n3;400',
  '1,5 -2\n3 400',
  '1,5\t-2\n3\t400',
  '"1,5",-2\n3,400',
  '1.5 | -2\n3 | 400',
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
    ['1,500;-2\n3;400', /line 1: .*\{decimal: ','\}/, {decimal: ','}],
    ['1,5\n2,05', /line 2: .*\{decimal: ','\}/, {decimal: ','}, [1.5, 2.05]],
    ['1,5\n2', /line 2 .*\{decimal: ','\}/, {decimal: ','}, [1.5, 2]],
    ['Report 2024\n\nx y\n1.5 -2\n3 400', /line 1, .*\{skipRows: 3\}/, {skipRows: 3}],
    ['1.5,-2\n3,#DIV/0!', /line 2, cell 2: .*\{fillValue/, {fillValue: 400}],
    ['n/a,-2\n3,400', /line 1, cell 1: .*\{fillValue/, {fillValue: 1.5}],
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
  assertRefuses(() => loadText('n/a,1,2\n3,4,5'), /has no value; to fill/);
  for (const cell of ['0x10', '1e', '--1', '1_0', '5%', '1.2.3']) {
    assertRefuses(() => loadText(`1\n${cell}\n2`), /^loadText: line 2, cell 1: .* is not a number/);
  }
  assertRefuses(() => loadText('1.5;2\n3;4,5'), /line 2: '4,5' has another decimal mark than '1.5'/);
});

const FILL = {fillValue: NaN};

function assertTables(cases) {
  for (const [text, options, want] of cases) {
    assert.deepEqual(loadText(text, options).arraySync(), want, JSON.stringify(text));
  }
}

/** Each text is refused with a line and `message`, and gives `want` with the `settling` options added. */
function assertSettled(cases) {
  for (const [text, options, message, settling, want] of cases) {
    assertRefuses(() => loadText(text, options), new RegExp(`^loadText: line \\d.*${message.source}`));
    assertTables([[text, {...options, ...settling}, want]]);
  }
}

// prettier-ignore
test('tabs keep cells in their columns', () => {
  assertTables([
    ['Paris\t4\t5\nNew York\t2\t3', {columns: [2]}, [5, 3]],
    ['San Jose\t4\t5\nNew York\t2\t3', {columns: [2]}, [5, 3]],
    ['Doe, J; Jr\t4\t5\nRoe\t2\t3', {columns: [2], ...FILL}, [5, 3]],
    ['1\t2\n\t\n3\t4\n', FILL, [[1, 2], [NaN, NaN], [3, 4]]],
    ['1\t2\t\n3\t4\n', FILL, [[1, 2], [3, 4]]],
  ]);
  const blanks = {delimiter: ' '};
  assertSettled([
    ['1\t\t3\n4\t\t6', {}, /cell 2: '' has no value.*\{fillValue/, FILL, [[1, NaN, 3], [4, NaN, 6]]],
    ['\t4\t1\n\t5\t2\n', {}, /cell 1: '' has no value.*\{fillValue/, FILL, [[NaN, 4, 1], [NaN, 5, 2]]],
    ['1.5\t\t-2\n3\t\t400', {}, /\{delimiter: ' '\}/, blanks, TABLE],
    ['1.5\t\t-2\n3.0000000\t400', FILL, /\{delimiter: ' '\}/, blanks, TABLE],
    ['1 2\t3\n4 5\t6', {}, /\{delimiter: ' '\}/, blanks, [[1, 2, 3], [4, 5, 6]]],
    ['a 2\t3\t4\nb 6\t7\t8', {columns: [2]}, /\{delimiter: ' '\}/, blanks, [3, 7]],
    ['Paris 4 5\nNew York 2 3', {columns: [2]}, /\{columns\} from the end/, {columns: [-1]}, [5, 3]],
  ]);
});

// prettier-ignore
test('thousands separators are read where they can be nothing else', () => {
  assertTables([
    ['1\u202f234\n3\u00a0100', {}, [1234, 3100]],
    ['1.234,5;2', {}, [1234.5, 2]],
    ['"1,234.5",2', {}, [1234.5, 2]],
    ['6.000;2', {decimal: ','}, [6000, 2]],
    ['6,000\t2', {decimal: '.'}, [6000, 2]],
  ]);
  for (const text of ['6,000\t2', '"6,000",2', '6,000\n7,500']) {
    assertRefuses(() => loadText(text), /^loadText: line 1.*thousands separators/);
  }
  assertSettled([['1 234\t2\n3 100\t4', {}, /blanks are ambiguous/, {delimiter: '\t'}, [[1234, 2], [3100, 4]]]]);
});

// prettier-ignore
test('numbers within labels do not sway the delimiter', () => {
  assertTables([
    ['12 Jan 2024,5\n13 Jan 2024,6', {columns: [1]}, [5, 6]],
    ['2024-01-02 10:00,5\n2024-01-02 11:00,6', {columns: [1]}, [5, 6]],
    ['Flat 2 Block 3,5\nFlat 4 Block 1,6', {columns: [1]}, [5, 6]],
    ['bolt 1,5 2,5\nnut 3,5 4,5', {columns: [-1]}, [2.5, 4.5]],
    ['bolt 1\nnut 2', {columns: [1]}, [1, 2]],
  ]);
});

test("Microsoft's spellings of NaN and infinity are no comments", () => {
  for (const options of [{}, {comments: '#'}]) {
    const text = '1 -1.#IND 1.#QNAN0 # note\n-nan(ind) 1.#INF00e+000 -1.#INF';
    assert.deepEqual([...loadText(text, options).dataSync()], [1, NaN, NaN, NaN, Infinity, -Infinity]);
  }
});

// prettier-ignore
test("a spreadsheet's error is a missing value in any language, not a comment", () => {
  const errors = '#N/A #NV #WERT! #SPILL! #NAME? #DIV/0! #¡VALOR! #¿NOMBRE? #Н/Д #ЗНАЧ! #ÜBERLAUF! #I/T #YOK #####';
  for (const error of errors.split(' ')) {
    for (const delimiter of ',;\t') {
      const text = `${error},1\n2,${error}\n${error},${error}\n4,5`.replaceAll(',', delimiter);
      assertSettled([[text, {}, /cell 1: .*\{fillValue/, FILL, [[NaN, 1], [2, NaN], [NaN, NaN], [4, 5]]]]);
    }
  }
  assertTables([['#NV\n1\n#WERT!\n3', FILL, [NaN, 1, NaN, 3]], ['#NV 1\n2 #NV', FILL, [[NaN, 1], [2, NaN]]]]);
});

// prettier-ignore
test('a # within a cell drops nothing', () => {
  const labels = {columns: [1, 2], ...FILL};
  const [none, all, want] = [{comments: null}, {comments: '#'}, [[2, 3], [4, 5]]];
  for (const label of ['Apt #4', 'Apt # 4', 'Route 66 #4', 'C#', '"# 1, top"']) assertTables([[`# name,x,y\n${label},2,3\nB,4,5`, labels, want]]);
  for (const text of ['#ff0000,2,3\n#00ff00,4,5', '#1,2,3\nB,4,5', 'B 2 3\n#ff0000 4 5']) {
    assertSettled([[text, labels, /\{comments: null\}/, none, want]]);
  }
  assertSettled([
    ['1\n#####\n3', FILL, /\{comments: null\}/, none, [1, NaN, 3]],
    ['1\n#####\n3', FILL, /\{comments: '#'\}/, all, [1, 3]],
    ['2,3\n#UNKNOWN,9\n4,5', {}, /\{comments: '#'\}/, all, want],
  ]);
  assertTables([['####\n# title\n####\n1\n#DATA\n3', FILL, [1, 3]], ['0,2,3\n#0,9,9\n0,4,5', labels, want]]);
});

// prettier-ignore
test('empty cells that stand for values are kept', () => {
  assertSettled([
    ['1.0\n""\n3.0', {}, /has no value.*\{fillValue/, FILL, [1, NaN, 3]],
    ['a,b\n1,\n2,\n', {skipRows: 1}, /cell 2: .*\{fillValue/, FILL, [[1, NaN], [2, NaN]]],
  ]);
  assertTables([['a,b,\n1.5,-2,\n3,400,\n', {skipRows: 1}, TABLE]]);
});

test('a quote without a partner hides no cells', () => {
  const options = {columns: [1], ...FILL};
  assertTables([['5" nail,1 # note\nbolt,2', options, [1, 2]]]);
  assertTables([['5" nail,1,3" bolt\n"two\nlines",2,"a ""b"", c"', options, [1, 2]]]);
  for (const text of ['"open,1\nbolt,2', '"open,1\n"bolt",2']) {
    assertRefuses(() => loadText(text, options), /line 1: a quote is not closed/);
  }
  assertRefuses(() => loadText('"two\nlines",1\nbolt,x', options), /line 3, cell 2/);
});

// prettier-ignore
test('following the advice reads the table right', () => {
  const want = [[1.5, 2.5], [4.5, 5.5]];
  assertSettled([
    ['a b\nmm mm\n1.5 2.5\n4.5 5.5', {}, /use loadTable or pass \{skipRows: 2\}/, {skipRows: 2}, want],
    ['True,False\nFALSE,true', {}, /(?<!header.*)\{dtype: 'bool'\}(?!.*skipRows)/, {dtype: 'bool'}, [[1, 0], [0, 1]]],
  ]);
  assertTables([['0.15D+01 .25d+1\n45.0D-01 5.5', {}, want]]);
});

test('every spelling of a number gives the double that Number gives', () => {
  const random = seeded(4);
  const digits = (count) => Array.from({length: count}, () => random.int(0, 9)).join('');
  const spelt = () => `${digits(random.int(1, 12))}.${digits(random.int(0, 14))}e${random.int(-12, 12)}`;
  /** Exactly between two doubles, or one unit of the last digit to either side. */
  const nearTie = () => {
    const places = random.int(1, 4);
    const tie = (2n ** 53n + 2n * BigInt(random.int(0, 2 ** 30)) + 1n) * 5n ** BigInt(places);
    return `${tie + BigInt(random.int(-1, 1))}e-${places}`;
  };
  const printed = () =>
    (random.next() * 10 ** random.int(-8, 8) * random.pick([1, -1])).toExponential(random.int(13, 19));
  const cells = [
    '-0',
    '-0.0e5',
    '1e23',
    '1e-400',
    '1e400',
    '4.9e-324',
    '9007199254740993',
    `0.${'0'.repeat(400)}1e401`,
  ];
  for (let i = 0; i < 20000; i++) cells.push(spelt(), nearTie(), printed());
  const want = Float64Array.from(cells, Number);
  assert.deepEqual(loadText(cells.join('\n')).dataSync(), want);
  assert.deepEqual(loadText(cells.join(';').replaceAll('.', ','), {decimal: ','}).dataSync(), want);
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
  assertTables([[saveText([[-0, 5]], {delimiter: ','}), {}, [-0, 5]]]);
  assertRefuses(() => saveText(TABLE, {delimiter: '#'}), /delimiter must be no part of a comment/);
  assert.equal(saveText(tf.zeros([2 ** 31 - 1, 0])), '');
  assertRefuses(() => saveText([[[1]]]), /^saveText: x must be real and of rank 2 or less/);
});

test('mutated text gives a tensor or a refusal with the line', () => {
  const random = seeded(3);
  const runs = ['1', ' ', ',', '"', '1,', '1 ', '\t', '-', '\u2212', '.', '#', 'a#,', '#NV,'].map((text) =>
    text.repeat(3000),
  );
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
