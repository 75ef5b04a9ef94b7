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
  '# Parts, in mm\n\n,,,\n,part name,width,stocked\n,hex bolt,1.5,true\n,né #4,null,false',
  'part name, width, stocked\nhex bolt, 1.5, true\n"né #4", , false',
  'part name;width;stocked\r\r\nhex bolt;1,5;TRUE\r\r\nné #4;#NV;FALSE\r\r\n',
  'Parts\npart name,width,stocked\nhex bolt,1.5,true\nné #4,-1.#IND,false',
  'Parts in stock;;\nAs of 1 May;;\n;;\npart name;width;stocked\nhex bolt;1,5;true\nné #4;;false',
  'Parts, by width, in mm\n\npart name,width,stocked\nhex bolt,1.5,true\nné #4,\\N,false',
  'Exported,2024\n\npart name,width,stocked\nhex bolt,1.5,true\nné #4,,false',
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

/** Each text gives the columns beside it. */
function assertColumns(cases) {
  for (const [text, want, options] of cases) {
    const columns = Object.entries(loadTable(text, options)).map(([name, column]) => [name, column.arraySync()]);
    assert.deepEqual(Object.fromEntries(columns), want, JSON.stringify(text));
  }
}

test('below the header, nothing is a comment unless the caller says so', () => {
  assertColumns([
    ['item\nlamp\n# 1 fan\ndesk', {item: ['lamp', '# 1 fan', 'desk']}],
    ['item,n\n# 1 fan,3', {item: ['# 1 fan'], n: [3]}],
    ['# Stock\nitem,n\nlamp,1\n# 1 fan', {item: ['lamp', '# 1 fan'], n: [1, NaN]}],
    ['item,n\n# 1 fan,3\nlamp,#N/A # none\n"#2",4', {item: ['lamp', '#2'], n: [NaN, 4]}, {comments: '#'}],
  ]);
});

test('a single column is not cut at what its text holds', () => {
  for (const text of [
    'Phone model\niPhone 12\nPixel 8',
    'street address\n12 High St\n7 Low Road',
    'Start date\n12 May 2024\n3 June 2024',
    'Phone number\n020 7946 0958\n020 7946 0959',
    'name\nDoe, J\nRoe, K',
    'tags\nred|big\nblue|small',
    'item\nlamp\nfan\ndesk;oak',
  ]) {
    const [name, ...cells] = text.split('\n');
    assertColumns([[text, {[name]: cells}]]);
  }
});

test('the delimiter is the one that sets numbers apart', () => {
  assertColumns([
    ['tags|kind,n\nred|big,1', {'tags|kind': ['red|big'], n: [1]}],
    ['tags;kind,n\nred;big,1', {'tags;kind': ['red;big'], n: [1]}],
    ['tags|kind,note\nred|big,x', {'tags|kind': ['red|big'], note: ['x']}],
    ['name;w\nbolt;1,5\nnut;0,75', {name: ['bolt', 'nut'], w: [1.5, 0.75]}],
    ['name;price, EUR\nbolt;1,5', {name: ['bolt'], 'price, EUR': [1.5]}],
    ['w,kg;h,cm\n1,5;2,5', {'w,kg': [1.5], 'h,cm': [2.5]}],
    ['x y\n1,5 2,5', {x: [1.5], y: [2.5]}],
    ['id name age\n1 Ann 30', {id: [1], name: ['Ann'], age: [30]}],
    ['name w\nbolt 2', {name: ['bolt'], w: [2]}, {delimiter: ' '}],
  ]);
});

test('text is kept as it is written', () => {
  assertColumns([
    ['w,name,h\n5¼",nail,2½"', {w: ['5¼"'], name: ['nail'], h: ['2½"']}],
    ['token,n\n the, 1\nof ,2', {token: [' the', 'of '], n: [1, 2]}],
    ['id,token\n1, the', {id: [1], token: [' the']}],
    ['token\n the\n of', {token: [' the', ' of']}],
    ['a, b\n1, " x, y"', {a: [1], b: [' x, y']}],
    ['said\tn\n"Hi," he said\t1', {said: ['"Hi," he said'], n: [1]}],
    ['"said","n"\n"a \\"b\\", c",1', {said: ['a "b", c'], n: [1]}],
    ['a,b\r\n"x\r\n\r\n# y",1\r\n', {a: ['x\r\n\r\n# y'], b: [1]}],
  ]);
});

test("R's names of rows are an index", () => {
  const want = {index: ['r1', 'r2'], a: [1, 3], b: [2.5, 4]};
  assertColumns([
    ['"a","b"\n"r1",1,2', {index: ['r1'], a: [1], b: [2]}],
    ['"a" "b"\n"r1" 1 2.5\n"r2" 3 4', want],
    ['a\tb\nr1\t1\t2.5\nr2\t3\t4', want],
    ['a b\nr1 1 2.5\nr2 3 4', want],
    ['"";"a";"b"\n"r1";1;2,5\n"r2";3;4', want],
    ['    a    b\nr1  1  2.5\nr2  3  4.0', want],
    ['"a"\n"r1","x"\n"r2","y"', {index: ['r1', 'r2'], a: ['x', 'y']}],
  ]);
});

test('a title is passed over, and a row is never taken for one', () => {
  assertColumns([
    ['Stock list\n\nname,w\nbolt,2', {name: ['bolt'], w: [2]}],
    ['Stock list\nname,w\nbolt,2', {name: ['bolt'], w: [2]}],
    ['Stock list\nname,colour\nbolt,red', {name: ['bolt'], colour: ['red']}],
    ['Stock list\n\nw\n1,5\n2', {w: [1.5, 2]}],
    ['Sales\ncountry,2020,2021\nChad,1,2', {country: ['Chad'], 2020: [1], 2021: [2]}],
    ['a,b,\n1,2,3\n4,5,6', {a: [1, 4], b: [2, 5], 'Unnamed: 2': [3, 6]}],
    ['name,w\n\nbolt,heavy\nnut,2', {name: ['bolt', 'nut'], w: ['heavy', '2']}],
    ['name,w\nbolt\nnut,2', {name: ['bolt', 'nut'], w: [NaN, 2]}],
    ['a,b,c\nx,,\ny,,\nz,1,\nw,2,', {a: ['x', 'y', 'z', 'w'], b: [NaN, NaN, 1, 2], c: [NaN, NaN, NaN, NaN]}],
  ]);
  for (const text of ['Stock list\n\nbolt,2\nnut,3', 'a,b\nx,y\nDoe,J,2\nRoe,K,3', 'a,b\n1,2\n3,4,5\n6,7,8']) {
    assertRefuses(() => loadTable(text), /line \d has \d cells, but line 1 has/);
  }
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
    ['1.5 -1.#IND 1.#QNAN -nan(ind) -1.#INF', ['float64', 1.5, NaN, NaN, NaN, -Infinity]],
    ['12E810 10234', ['string', '12E810', '10234']],
    ['12E3 1e+999', ['float64', 12000, Infinity]],
    ['01234 90210', ['string', '01234', '90210']],
    ['01 12', ['float64', 1, 12]],
    ['1,5 0,75 1,200 1.234,5', ['float64', 1.5, 0.75, 1.2, 1234.5]],
    ['"1,200" 2.5 1\'000', ['float64', 1200, 2.5, 1000]],
    ['1.2 1.10.3', ['string', '1.2', '1.10.3']],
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
    ['x;y\n1,500;2\n3;4', /line 2, column 'x': .*\{decimal: ','\}/, {decimal: ','}],
    ['x\n1,500\n3', /line 2, .*\{decimal: ','\}/, {decimal: ','}, {x: want.x}],
    ['x;y\n1,5;2.000', /line 2, column 'y'/, {decimal: ','}, {x: ['float64', 1.5], y: ['float64', 2000]}],
    [
      'a,b\n1,2\n\nx,y,z\n1,2,3\n4,5,6',
      /line 4 .*\{skipRows: 3\}/,
      {skipRows: 3, columns: ['x']},
      {x: ['float64', 1, 4]},
    ],
    ['Parts\nx,y\nbolt,red', /line 2 .*\{skipRows: 1\}/, {skipRows: 1}, {x: ['string', 'bolt'], y: ['string', 'red']}],
    ['x,y\n1.5,2\n3,4\n\nSource: a survey', /line 5 .*\{comments\}/, {comments: 'Source'}],
    ['x,y\n1.5,2\n%note\n3,4', /line 3 .*\{comments\}/, {comments: '%'}],
    ['x,y\n1.5,2\n# note\n3,4', /line 3 .*\{comments\}/, {comments: '#'}],
    ['1.5,2\n3,4', /line 1: .*\{header: false\}/, {header: false}, {0: want.x, 1: want.y}],
    ['n\n"1,000"', /line 2, .*thousands.*\{dtypes\}/, {dtypes: {n: 'string'}}, {n: ['string', '1,000']}],
  ]) {
    assertRefuses(() => loadTable(text), message);
    assert.deepEqual(read(text, options), table, JSON.stringify(text));
  }
  assertRefuses(() => loadTable('a,b\nx,1\ny,2\nSource: a survey'), /line 4 has 1 cells.*a note/);
  assertRefuses(() => loadTable('a;b\n1.5;1\n2,5;2'), /line 3, column 'a': '2,5' has another decimal mark/);
  assertRefuses(() => loadTable('a,b\n"x","5" nail"'), /line 2: a quote is not closed/);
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
