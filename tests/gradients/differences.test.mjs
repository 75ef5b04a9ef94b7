import {test} from '../support/index.mjs';
import {CASES} from './cases/index.mjs';
import {assertGradients} from './differences.mjs';

for (const testCase of CASES) test(`${testCase.name} agrees with finite differences`, () => assertGradients(testCase));
