import assert from 'node:assert/strict';
import {test} from 'node:test';
import {mainEntryBytes} from '../../bench/size.mjs';

test('the whole main entry downloads in under 240 kB', async () => {
  const bytes = await mainEntryBytes();
  assert.ok(bytes < 240_000, `${bytes} bytes in brotli`);
});
