// Finds the browsers on this machine, and starts them headless.
import {existsSync, readdirSync} from 'node:fs';
import {mkdtemp, rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import path from 'node:path';
import * as binaries from '@puppeteer/browsers';
import puppeteer from 'puppeteer-core';
import which from 'which';
import {fromCondaForge, tools} from './toolchain.mjs';

const downloads = path.join(tools, 'browsers');

const CANDIDATES = {
  chrome: [
    process.env.CHROMIUM,
    ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  ],
  firefox: [
    process.env.FIREFOX,
    ...['firefox', 'firefox-esr'],
    '/Applications/Firefox.app/Contents/MacOS/firefox',
    'C:\\Program Files\\Mozilla Firefox\\firefox.exe',
    path.join(tools, 'conda', 'bin', 'FirefoxApp', 'firefox'),
  ],
};

/** Keep the browsers from calling home. */
export const CHROME_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
export const FIREFOX_PREFERENCES = {'network.dns.disabled': true};

function downloadedFirefoxes() {
  const files = existsSync(downloads) ? readdirSync(downloads, {recursive: true}) : [];
  return files.filter((file) => /[\\/]firefox(\.exe)?$/.test(file)).map((file) => path.join(downloads, file));
}

/** Chrome and Firefox, as `{name, executablePath}`, where they are installed. */
export function findBrowsers() {
  return Object.entries(CANDIDATES).flatMap(([name, candidates]) => {
    const all = name === 'firefox' ? [...candidates, ...downloadedFirefoxes()] : candidates;
    const executablePath = all.map((each) => each && which.sync(each, {nothrow: true})).find(Boolean);
    return executablePath ? [{name, executablePath}] : [];
  });
}

/** Like `findBrowsers`, but fetches Firefox if there is neither. */
export async function ensureBrowsers() {
  if (!findBrowsers().length && !fromCondaForge('firefox')) {
    const buildId = await binaries.resolveBuildId('firefox', binaries.detectBrowserPlatform(), 'stable');
    await binaries.install({browser: 'firefox', buildId, cacheDir: downloads});
  }
  const browsers = findBrowsers();
  if (!browsers.length) throw new Error('found neither Chrome nor Firefox; set CHROMIUM or FIREFOX to the path of one');
  return browsers;
}

/** Chrome's sandbox refuses to start as root. */
const chromeFlags = () => [...CHROME_FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];

export function launch({name, executablePath}) {
  return puppeteer.launch({
    browser: name,
    executablePath,
    args: name === 'chrome' ? chromeFlags() : [],
    extraPrefsFirefox: FIREFOX_PREFERENCES,
    timeout: 120e3,
  });
}

/** Opens `url` with no driver or debugger attached, so the page has to report by itself. */
export async function launchUndriven({name, executablePath}, url) {
  const profile = await mkdtemp(path.join(tmpdir(), 'tilewise-profile-'));
  if (name === 'firefox') await binaries.createProfile(name, {path: profile, preferences: FIREFOX_PREFERENCES});
  const args = name === 'chrome' ? [...chromeFlags(), `--user-data-dir=${profile}`] : ['--profile', profile];
  const browser = binaries.launch({executablePath, args: ['--headless', ...args, url], env: process.env});
  return {
    async close() {
      await browser.close();
      await rm(profile, {recursive: true, force: true, maxRetries: 10});
    },
  };
}
