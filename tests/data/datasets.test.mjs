import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {drained, nextTurn, range, test, valuesOf} from './support.mjs';

const {array, generator, tensorSlices, zip} = tf.data;

test('plain values batch as in tfjs-data', async (own) => {
  const rows = range(3).map((i) => ({n: i, v: [i, -i], t: Int32Array.of(i), s: `s${i}`, b: i > 0}));
  const [batch] = own(await array(rows).batch(3).toArray());
  assert.deepEqual(
    Object.values(batch).map(({dtype, shape}) => `${dtype}[${shape}]`),
    ['float32[3]', 'float32[3,2]', 'int32[3,1]', 'string[3]', 'bool[3]'],
  );
  assert.deepEqual(drained(batch.v), [
    [0, -0],
    [1, -1],
    [2, -2],
  ]);
  assert.deepEqual(
    await valuesOf(
      zip([
        array([
          [1, 2],
          [3, 4],
        ]),
        array([5, 6]),
      ]).batch(2),
    ),
    [
      [
        [
          [1, 2],
          [3, 4],
        ],
        [5, 6],
      ],
    ],
  );
  assert.deepEqual(await valuesOf(array([[], ['a'], ['b', 'c']]).paddedBatch(3)), [
    [
      ['', ''],
      ['a', ''],
      ['b', 'c'],
    ],
  ]);
  assert.deepEqual(
    await valuesOf(
      tensorSlices({
        x: [
          [1, 2],
          [3, 4],
        ],
        y: [5, 6],
      }),
    ),
    [
      {x: [1, 2], y: 5},
      {x: [3, 4], y: 6},
    ],
  );
});

test('plain vectors pad as their tensors do', async (own) => {
  for (const vectors of [
    [[1], [], [2, 3]],
    [Int16Array.of(1), Int16Array.of(2, 3)],
    [Uint8Array.of(1), [2, true]],
  ]) {
    const tensors = own(vectors.map((vector) => tf.tensor(vector, null, own(tf.tensor(vectors[0])).dtype)));
    for (const options of [{}, {paddedShapes: [null], paddingValues: -1}, {paddedShapes: [4], paddingValues: 7}]) {
      const batchOf = async (elements) =>
        own(await array(elements).paddedBatch(3, options).toArray())[0].toString(true);
      assert.equal(await batchOf(vectors), await batchOf(tensors));
    }
    await assert.rejects(
      array(vectors)
        .paddedBatch(3, {paddedShapes: [1]})
        .toArray(),
      /does not fit/,
    );
  }
});

test('thousands of datasets concatenate', async () => {
  const parts = range(20000).map((i) => array([i]));
  assert.deepEqual(await parts.reduce((all, part) => all.concatenate(part)).toArray(), range(20000));
});

test('a key named __proto__ is a key like any other', async () => {
  const record = (value) =>
    Object.fromEntries([
      ['__proto__', value],
      ['constructor', value],
    ]);
  const padded = array([record([1]), record([2, 3])]).paddedBatch(2, {paddingValues: JSON.parse('{"__proto__": 9}')});
  const [first] = await valuesOf(padded.unbatch());
  assert.deepEqual(Object.entries(first), [
    ['__proto__', [1, 9]],
    ['constructor', [1, 0]],
  ]);
  assert.deepEqual(await valuesOf(zip(record(array([1])))), [record(1)]);
});

const slowly = (values) =>
  generator(async function* () {
    for (const value of values) yield await nextTurn().then(() => value);
  });

for (const [kind, source] of Object.entries({array, slowly})) {
  test(`the everyday steps give the same on every pass over ${kind}`, async () => {
    const five = source(range(5));
    for (const [dataset, want] of [
      [five.map((x) => 2 * x), [0, 2, 4, 6, 8]],
      [five.mapAsync(async (x) => x + 1), [1, 2, 3, 4, 5]],
      [five.filter((x) => x % 2), [1, 3]],
      [five.take(2), [0, 1]],
      [five.take(0), []],
      [five.take(-1), range(5)],
      [five.skip(3), [3, 4]],
      [five.skip(9), []],
      [five.repeat().skip(-1), []],
      [five.take(2).repeat(2), [0, 1, 0, 1]],
      [five.repeat(0), []],
      [five.repeat().take(7), [0, 1, 2, 3, 4, 0, 1]],
      [source([]).concatenate(five.take(1)).concatenate(five.skip(4)), [0, 4]],
      [five.prefetch(2), range(5)],
      [five.shuffle(1), range(5)],
      [
        five.batch(2, false),
        [
          [0, 1],
          [2, 3],
        ],
      ],
      [
        five.slidingWindow(2, {shift: 3}),
        [
          [0, 1],
          [3, 4],
        ],
      ],
      [
        zip({a: five, b: [five.skip(3)]}),
        [
          {a: 0, b: [3]},
          {a: 1, b: [4]},
        ],
      ],
    ]) {
      assert.deepEqual([await valuesOf(dataset), await valuesOf(dataset)], [want, want]);
      assert.ok([null, want.length].includes(dataset.size));
    }
    assert.deepEqual(
      await valuesOf(
        five
          .filter(() => false)
          .repeat()
          .take(1),
      ),
      [],
    );
  });
}

test('a seeded shuffle is a repeatable permutation', async () => {
  const passes = async (...args) => {
    const dataset = array(range(40)).shuffle(10, ...args);
    return [await dataset.toArray(), await dataset.toArray()];
  };
  const [first, second] = await passes(0);
  assert.deepEqual(await passes(0), [first, second]);
  assert.notDeepEqual(first, second);
  assert.deepEqual(
    first.toSorted((a, b) => a - b),
    range(40),
  );
  assert.ok(first.every((value, i) => value < i + 10));
  assert.deepEqual(...(await passes('seed', false)));
});

test('only what is asked for is read, and prefetch reads as far ahead as it may', async () => {
  let read = 0;
  const counted = generator(() => ({next: () => ({value: read++, done: false})}));
  await valuesOf(counted.batch(3).take(2));
  assert.equal(read, 6);
  const iterator = await counted.prefetch(4).iterator();
  assert.deepEqual(await iterator.next(), {value: 6, done: false});
  await nextTurn();
  assert.equal(read, 11);
  await iterator.return();
});

test('a callback may change its element without changing the source', async () => {
  const doubled = array([{xs: [1]}]).map((element) => ((element.xs[0] *= 2), element));
  assert.deepEqual(await doubled.repeat(2).toArray(), [{xs: [2]}, {xs: [2]}]);
});

test('rows that are put back come ahead of the input, in order', async () => {
  const seen = [];
  for await (const {batch, enqueue} of array([[3], [1, 1], [2], [1]]).prependFromQueueAndPaddedBatch(2)) {
    const rows = drained(batch);
    seen.push(rows);
    const unfinished = rows.filter(([left]) => left > 1).map(([left, ...rest]) => [left - 1, ...rest]);
    if (unfinished.length) tf.tidy(() => enqueue(tf.tensor(unfinished)));
  }
  assert.deepEqual(seen, [
    [
      [3, 0],
      [1, 1],
    ],
    [
      [2, 0],
      [2, 0],
    ],
    [
      [1, 0],
      [1, 0],
    ],
    [[1]],
  ]);
});

test('rows that do not fit, or come too late, are refused', async (own) => {
  const dataset = array([{x: [1]}]).prependFromQueueAndPaddedBatch(2, {paddedShapes: {x: [2]}});
  let late;
  await dataset.forEachAsync(({enqueue}) => {
    for (const rows of [{x: [[1]]}, {y: [[1, 2]]}, {x: [1, 2]}, {x: own(tf.zeros([1, 2], 'int8'))}, 3]) {
      assert.throws(() => enqueue(rows), {code: 'InvalidArgument'});
    }
    late = enqueue;
  });
  assert.throws(() => late({x: [[1, 2]]}), {code: 'Cancelled'});
});

test('bad input is refused with the step and the cause', async (own) => {
  const [one, cyclic, disposed] = [array([1]), {}, tf.scalar(1)];
  cyclic.self = cyclic;
  disposed.dispose();
  for (const [make, message] of [
    [() => array(3), /^data.array: elements must be an array, got 3/],
    [() => array([cyclic]), /^data.array: an element holds itself/],
    [() => array([[own(tf.scalar(1)), disposed]]), /^data.array: .* disposed/],
    [() => generator(() => 3), /^data.generator: .* iterator/],
    [() => zip([one, 2]), /^data.zip: datasets must be/],
    [() => tensorSlices({a: [1], b: [1, 2]}), /^data.tensorSlices: element.b has 2 rows, but element.a has 1/],
    [() => one.batch(1.5), /^batch: batchSize/],
    [() => array([{a: 1}, {b: 1}]).batch(2), /^batch: element is an object with keys \['a'\]/],
    [
      () =>
        array([
          {a: 1, b: [1]},
          {a: 1, b: [1, 2]},
        ]).batch(2),
      /^batch: cannot batch element.b/,
    ],
    [() => array([undefined]).batch(1), /^batch: .* got undefined/],
    [() => one.paddedBatch(1, {padding: 1}), /^paddedBatch: each option must be one of/],
    [() => array([{a: [1]}]).paddedBatch(1, {paddedShapes: {b: [1]}}), /^paddedBatch: paddedShapes has the key 'b'/],
    [() => one.map(async (x) => x), /^map: .* mapAsync/],
    [() => one.filter((x) => tf.greater(x, 0)), /^filter: predicate returned a tensor/],
    [() => one.shuffle(), /^shuffle: bufferSize/],
    [() => one.concatenate([1]), /^concatenate: dataset must be/],
    [() => one.repeat(), /^toArray: the dataset never ends/],
  ]) {
    await assert.rejects(async () => make().toArray(), {name: 'Error', message});
  }
});

test('a fractional count is rounded up, so that take and skip split a dataset', async () => {
  const seven = array(range(7));
  const [train, rest] = [seven.take(7 * 0.8), seven.skip(7 * 0.8)];
  assert.deepEqual([await train.toArray(), await rest.toArray(), train.size, rest.size], [range(6), [6], 6, 1]);
  assert.throws(() => seven.take(NaN), /take: count must be a number/);
});

test('batching refuses a plain value that the dtype would change', async (own) => {
  const bytes = array(own([tf.tensor([1], [1], 'uint8'), tf.tensor([2, 3], [2], 'uint8')]));
  for (const dataset of [
    bytes.paddedBatch(2, {paddingValues: -1}),
    array([Int32Array.of(1)]).paddedBatch(2, {paddingValues: 0.5}),
    array([[true]]).paddedBatch(2, {paddingValues: -1}),
    bytes.concatenate(array([[300]])).paddedBatch(3),
  ]) {
    await assert.rejects(dataset.toArray(), /must be a value of dtype/);
  }
  const putBack = ({enqueue}) => enqueue([[256]]);
  await assert.rejects(bytes.prependFromQueueAndPaddedBatch(2).forEachAsync(putBack), {code: 'InvalidArgument'});
});

test('every element has a say in the dtype of a batch', async () => {
  for (const elements of [
    [Int32Array.of(1), [0.5]],
    [[true], [5]],
    [[0.5], Float64Array.of(0.1)],
  ]) {
    const want = [elements.map((element) => Array.from(element, Number))];
    assert.deepEqual(await valuesOf(array(elements).batch(2)), want);
    assert.deepEqual(await valuesOf(array(elements).paddedBatch(2)), want);
  }
});

test('a padding value may be a scalar tensor', async (own) => {
  const [nine, rows] = [own(tf.scalar(9)), array([{a: Int32Array.of(1)}])];
  for (const paddingValues of [nine, {a: nine}]) {
    assert.deepEqual(await valuesOf(rows.paddedBatch(1, {paddedShapes: {a: [2]}, paddingValues})), [{a: [[1, 9]]}]);
  }
  await assert.rejects(rows.paddedBatch(1, {paddingValues: own(tf.ones([2]))}).toArray(), /must be a scalar/);
});
