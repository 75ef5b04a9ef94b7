import assert from 'node:assert/strict';
import {loadTable, saveText} from 'tilewise/npy';
import {assertRefuses, seeded, test} from '../support/index.mjs';

/** Each column's dtype, followed by its values. */
function read(text, options) {
  const columns = Object.entries(loadTable(text, options));
  return Object.fromEntries(columns.map(([name, column]) => [name, [column.dtype, ...column.arraySync()]]));
}

const PARTS = {'part name': ['string', 'hex bolt', 'né #4'], width: ['float64', 1.5, NaN], stocked: ['bool', 1, 0]};

const SPELLINGS = [
  'part name,width,stocked\nhex bolt,1.5,True\nné #4,,False',
  '\ufeff"part name","width","stocked"\r\n"hex bolt","1.5","TRUE"\r\n"né #4","","FALSE"\r\n',
  'part name\twidth\tstocked\rhex bolt\t1.5\ttrue\rné #4\tNA\tfalse\r',
  'sep=;\npart name;width;stocked;;\nhex bolt;15e-1;true;;\nné #4;#N/A;false;;\n;;;;\n;;;;\n',
  'part name | width | stocked\n\nhex bolt | 1.5 | true\r\nné #4 | nan | false\n\n',
  '# Parts, in mm\n\n,,,\n,part name,width,stocked\n,hex bolt,1.5,true\n# discontinued\n,né #4,null,false',
  '"part name"  width  stocked\n"hex bolt"   1.5    true\n"né #4"      N/A    false',
];

test('a table reads the same however it was saved', () => {
  for (const text of SPELLINGS) assert.deepEqual(read(text), PARTS, JSON.stringify(text));
});

test('quoted text keeps its delimiters, quotes, blanks and line breaks', () => {
  const random = seeded(1);
  const label = () => Array.from({length: random.int(0, 6)}, () => random.pick([...'a5 ,;|\t"#\n\ré𝄞'])).join('');
  for (const delimiter of ',;\t|') {
    const labels = ['text', ...Array.from({length: 300}, label)];
    const rows = labels.map((text, i) => `"${text.replaceAll('"', '""')}"${delimiter}${i}\n`);
    assert.deepEqual(read(`"two\nlines"${delimiter}n\n${rows.join('')}`), {
      'two\nlines': ['string', ...labels],
      n: ['float64', ...labels.keys()],
    });
  }
  assert.deepEqual(read('a,b\n12" pizza,3" deep\n#1,x'), {
    a: ['string', '12" pizza', '#1'],
    b: ['string', '3" deep', 'x'],
  });
});

test('a dtype holds every cell of its column, however late the odd one comes', () => {
  for (const [cells, want] of [
    ['1 2 x', ['string', '1', '2', 'x']],
    ['true false NA', ['float64', 1, 0, NaN]],
    ['true 1 0', ['string', 'true', '1', '0']],
    ['NO NA ""', ['string', 'NO', 'NA', '']],
    ['NA "" None', ['float64', NaN, NaN, NaN]],
    ['-inf 1.0D+02 007 －１．５', ['float64', -Infinity, 100, 7, -1.5]],
    ['1 9007199254740993', ['string', '1', '9007199254740993']],
    ['0.5 100000000000000000000', ['float64', 0.5, 1e20]],
  ]) {
    assert.deepEqual(read(`x\n${cells.replaceAll(' ', '\n')}`).x, want);
  }
  assert.equal(loadTable(`x\n${'1\n'.repeat(5000)}y`).x.dtype, 'string');
});

test('short and empty rows are missing values, and a header alone gives empty columns', () => {
  assert.deepEqual(read('a,b\n1\n,\n3,true\n,\n'), {a: ['float64', 1, NaN, 3], b: ['float64', NaN, NaN, 1]});
  assert.deepEqual(read('a,b\n1,true\n,\n3,false').b, ['float64', 1, NaN, 0]);
  assert.deepEqual(read('a,b\n'), {a: ['float64'], b: ['float64']});
  assert.deepEqual(read('full name\nA Smith\nB Jones'), {'full name': ['string', 'A Smith', 'B Jones']});
});

test('every column gets a name of its own', () => {
  const numbered = {0: ['float64', 1.5, 4.5], 1: ['float64', 2.5, 5.5]};
  assert.deepEqual(read(',0,1\n0,1.5,2.5\n1,4.5,5.5\n'), {...numbered, index: ['float64', 0, 1]});
  assert.deepEqual(read('0,1\n1.5,2.5\n4.5,5.5\n'), numbered);
  const names = (text) => Object.keys(loadTable(text));
  assert.deepEqual(names('a,a,a.1,,__proto__\n1,2,3,4,5'), ['a', 'a.2', 'a.1', 'Unnamed: 3', '__proto__']);
  assert.deepEqual(names(',index\n1,2'), ['Unnamed: 0', 'index']);
  assert.deepEqual(names('#,name\n1,a'), ['#', 'name']);
  for (const delimiter of ' ,') {
    const text = saveText([[1, 2]], {header: `x${delimiter}y`, delimiter});
    assert.deepEqual(read(text), {x: ['float64', 1], y: ['float64', 2]});
  }
});

test('options pick columns, dtypes and missing values', () => {
  const text = 'zip,id,age,note\n007,9007199254740993,?,"1,5"\n010,2,-999,"2,5"';
  const options = {columns: ['age', 'zip', 'id'], dtypes: {zip: 'string', id: 'int64'}, missing: ['?', '-999']};
  assert.deepEqual(Object.entries(read(text, options)), [
    ['age', ['float64', NaN, NaN]],
    ['zip', ['string', '007', '010']],
    ['id', ['int64', 9007199254740993n, 2n]],
  ]);
  for (const [bad, message] of [
    [{columns: ['x']}, /each name in columns must be one of \['zip','id','age','note'\], got 'x'/],
    [{dtypes: {x: 'bool'}}, /each name in dtypes/],
    [{columns: [0]}, /columns must be a list of strings/],
    [{dtypes: {id: 'complex64'}}, /dtypes\['id'\] must be/],
    [{dtypes: {id: 'int8'}, columns: ['id']}, /line 2, column 'id': .* is not of dtype int8/],
    [{dtypes: {age: 'int32'}, columns: ['age'], missing: ['?']}, /line 2, column 'age': '\?' has no value/],
    [{dtypes: {age: 'float32'}, columns: ['age']}, /line 2, column 'age': .*\{missing\}/],
  ]) {
    assertRefuses(() => loadTable(text, bad), message);
  }
});

test('what is ambiguous is refused with the line and the option that settles it', () => {
  const want = {x: ['float64', 1.5, 3], y: ['float64', 2, 4]};
  for (const [text, message, options, table = want] of [
    ['x;y\n1,5;2\n3;4', /line 2, column 'x': .*\{decimal: ','\}/, {decimal: ','}],
    ['x\n1,5\n3', /line 2 .*\{decimal: ','\}/, {decimal: ','}, {x: want.x}],
    ['My parts\n\nx;y\n1.5;2\n3;4', /line 3 .*\{skipRows: 2\}/, {skipRows: 2}],
    ['Parts,\nx,y\n1.5,2\n3,4', /line 2 .*\{skipRows: 1\}/, {skipRows: 1}],
    ['Parts\nx y\n1.5 2\n3 4', /line 2 .*\{skipRows: 1\}/, {skipRows: 1}],
    ['x,y\n1.5,2\n%note\n3,4', /line 3 .*\{comments\}/, {comments: '%'}],
    ['x,y\n1.5,2\n# 9,9\n3,4', /line 3: .*\{comments: '#'\}/, {comments: '#'}],
    ['1.5,2\n3,4', /line 1: .*\{header: false\}/, {header: false}, {0: want.x, 1: want.y}],
    ['n\n"1,000"', /line 2, .*thousands.*\{dtypes\}/, {dtypes: {n: 'string'}}, {n: ['string', '1,000']}],
  ]) {
    assertRefuses(() => loadTable(text), message);
    assert.deepEqual(read(text, options), table, JSON.stringify(text));
  }
  assertRefuses(() => loadTable('a,b\nDoe, J,2'), /line 2 has 3 cells, but line 1 has 2.*quotes/);
  assertRefuses(() => loadTable('a,b\n"open,1\nx,2'), /line 2: a quote is not closed/);
  assertRefuses(() => loadTable('a\n1\n(2.25)'), /line 3, .*minus in front/);
  assertRefuses(() => loadTable('a\0,\0b\0'), /UTF-16/);
  assertRefuses(() => loadTable('\n'), /no header/);
});

test('mutated text gives columns of one length, or a refusal', () => {
  const random = seeded(2);
  const pieces = [...' \t\r\n,;|"#.-e0\0', '', '"'.repeat(999), ','.repeat(999), '# '];
  const options = [{}, {decimal: ','}, {header: false}, {comments: '#'}, {dtypes: {width: 'int64'}}];
  const outcomes = new Set();
  for (let round = 0; round < 1500; round++) {
    const characters = [...random.pick(SPELLINGS)];
    for (let edits = random.int(1, 4); edits > 0; edits--) {
      characters.splice(random.int(0, characters.length), random.int(0, 2), random.pick(pieces));
    }
    try {
      const columns = Object.values(read(characters.join(''), random.pick(options)));
      assert.ok(columns.every(({length}) => length === columns[0].length));
      outcomes.add('loaded');
    } catch (error) {
      assert.match(error.message, /^loadTable: /);
      outcomes.add('refused');
    }
  }
  assert.equal(outcomes.size, 2);
});

test('a header that starts like a comment is not dropped in silence', () => {
  const text = '# of items,name\nfew,bolt\nmany,nut\n';
  assertRefuses(() => loadTable(text), /line 1: .*\{comments: null\}/);
  assert.deepEqual(loadTable(text, {comments: null})['# of items'].arraySync(), ['few', 'many']);
  for (const noted of ['# Stock, by hand\nsize,name\nfew,bolt', '# a,b\nsize,name\n1,bolt']) {
    assert.deepEqual(Object.keys(loadTable(noted)), ['size', 'name']);
  }
});

test("pandas's <NA> is a missing number", () => {
  assert.deepEqual(loadTable('n\n1\n<NA>\n').n.arraySync(), [1, NaN]);
});

test("a file's name is not taken for a header", () => {
  assertRefuses(() => loadTable('data/My prices.CSV'), /text must be a file's contents, not its name/);
});
