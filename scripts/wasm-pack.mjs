// Runs the wasm-bindgen-test suites in each browser on this machine.
import {spawnSync} from 'node:child_process';
import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {CHROME_FLAGS, FIREFOX_PREFERENCES, ensureBrowsers} from './browsers.mjs';
import {fromCondaForge, fromCratesIo, has, root, rustEnvironment} from './toolchain.mjs';

function ensure(tool, version) {
  if (!has(tool) && !fromCondaForge(`${tool}=${version}`)) fromCratesIo(tool, version);
}

function writeCapabilities({name, executablePath: binary}) {
  const file = path.join(root, 'target', 'webdriver.json');
  const options =
    name === 'chrome'
      ? {'goog:chromeOptions': {binary, args: CHROME_FLAGS}}
      : {'moz:firefoxOptions': {binary, prefs: FIREFOX_PREFERENCES}};
  mkdirSync(path.dirname(file), {recursive: true});
  writeFileSync(file, JSON.stringify(options));
  return file;
}

export async function testInBrowsers() {
  ensure('wasm-pack', '0.14.0');
  for (const browser of await ensureBrowsers()) {
    if (browser.name === 'firefox') ensure('geckodriver', '0.37.1');
    // In its normal mode, wasm-pack downloads a chromedriver.
    const mode = browser.name === 'chrome' && !has('chromedriver') ? 'normal' : 'no-install';
    const env = {
      ...rustEnvironment(),
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeCapabilities(browser),
      WASM_BINDGEN_TEST_TIMEOUT: '120',
    };
    const args = ['test', '--headless', `--${browser.name}`, '--mode', mode, '--test', 'kernels'];
    const options = {cwd: root, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit']};
    const {status, stdout} = spawnSync('wasm-pack', args, options);
    console.log(stdout);
    if (status !== 0) throw new Error(`wasm-pack test failed in ${browser.name}`);
    if (!/test result: ok\. [1-9]\d* passed/.test(stdout)) throw new Error(`no test ran in ${browser.name}`);
  }
}
