import assert from 'node:assert/strict';
import {test} from 'node:test';
import {layerFaults} from '../../scripts/layers.mjs';

test('a use of a higher layer is found, however it is spelt', () => {
  for (const source of [
    'use crate::ops::layout;',
    'use crate::{\n    simd::{any, blend},\n    ops::{self},\n};',
    'fn f() { crate::ops::layout::tile(x) }',
    'use super::super::ops::*;',
  ]) {
    assert.deepEqual(layerFaults({'kernels/a/mod.rs': source}), [
      'kernels/a/mod.rs uses ops, which is not a lower layer',
    ]);
  }
});

test('a circle among siblings is found through their children', () => {
  const sources = {'ops/a/x.rs': 'use crate::ops::b::f;', 'ops/b.rs': 'use super::c;', 'ops/c.rs': 'use super::a::x;'};
  assert.deepEqual(layerFaults(sources), ['a circle: ops::a -> ops::b -> ops::c -> ops::a']);
});

test('a kernel may not refuse, and every module needs a layer', () => {
  assert.match(layerFaults({'kernels/a.rs': 'use crate::error::{AllocResult, Result};'})[0], /its only error/);
  assert.match(layerFaults({'stray.rs': ''})[0], /in no layer/);
});

test('unit tests are held to the layers too', () => {
  const tests = (use) => `#[cfg(test)]\nmod tests {\n    use super::*;\n    ${use}\n}`;
  const sources = {'checks.rs': tests('use crate::pool;'), 'pool/mod.rs': 'use crate::checks;'};
  assert.deepEqual(layerFaults(sources), ['checks.rs uses pool, which is not a lower layer']);
  const siblings = {'ops/a.rs': tests('use super::super::b::f;'), 'ops/b.rs': 'use super::a;'};
  assert.deepEqual(layerFaults(siblings), ['a circle: ops::a -> ops::b -> ops::a']);
});

test('lower layers, parents and comments are let through', () => {
  const source = `use crate::{pool, tensor::Scratch};\nuse super::*;\n// crate::ops`;
  assert.deepEqual(layerFaults({'kernels/a/x.rs': source}), []);
});
