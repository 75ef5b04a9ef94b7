import assert from 'node:assert/strict';
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {evaluate, run, temporaryFolder} from '../../install/project.mjs';
import {browserTest} from '../../support/browser.mjs';
import {DESKTOP, PHONE, folder, isInView, textOf, waitForRun} from './drive.mjs';

browserTest('the first screen has the manual, a result, and commands that install the package', async (open) => {
  const page = await open({folder});
  await waitForRun(page);
  for (const size of [DESKTOP, PHONE]) {
    await page.setViewport(size);
    for (const selector of ['#install', 'nav a[href$="README.html"]', '#query', '#output figure:last-child']) {
      assert.ok(await isInView(page, selector), `${selector} at ${size.width}`);
    }
  }

  const [, url, install] = (await textOf(page, '#install pre')).match(/^curl -O (http\S+)\nnpm (.*)$/);
  const project = temporaryFolder();
  writeFileSync(path.join(project, 'package.json'), '{}');
  // What curl does, which not every machine has.
  writeFileSync(path.join(project, path.basename(url)), Buffer.from(await (await fetch(url)).arrayBuffer()));
  await run(project, 'npm', [...install.split(' '), '--offline', '--no-audit']);
  assert.equal(await evaluate(project, `import {add} from 'tilewise'; console.log(add(1, 2).arraySync())`), 3);
});
