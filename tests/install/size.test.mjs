import assert from 'node:assert/strict';
import {test} from 'node:test';
import {mainEntryBytes, threeOpsBytes} from '../../bench/size.mjs';

test('the whole main entry downloads in under 290 kB', async () => {
  const bytes = await mainEntryBytes();
  assert.ok(bytes < 290_000, `${bytes} bytes in brotli`);
});

test('a page of three ops downloads in under 225 kB', async () => {
  const bytes = await threeOpsBytes();
  assert.ok(bytes < 225_000, `${bytes} bytes in brotli`);
});
