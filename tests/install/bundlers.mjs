// Each bundler with its default settings for production. Each takes a project and an entry, and gives the bundle's text.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {promisify} from 'node:util';
import esbuild from 'esbuild';
import {build} from 'vite';
import webpack from 'webpack';
import {temporaryFolder} from './project.mjs';

export const bundlers = {
  async esbuild(folder, entry, settings = {}) {
    const options = {absWorkingDir: folder, entryPoints: [entry], bundle: true, minify: true, write: false};
    return (await esbuild.build({...options, ...settings})).outputFiles[0].text;
  },

  async vite(folder, entry) {
    const settings = {write: false, rollupOptions: {input: path.join(folder, entry)}};
    return (await build({root: folder, logLevel: 'error', build: settings})).output[0].code;
  },

  async webpack(folder, entry) {
    const output = {path: temporaryFolder()};
    // Its only default warning is about size.
    const stats = await promisify(webpack)({mode: 'production', context: folder, entry, output, performance: false});
    if (stats.hasErrors() || stats.hasWarnings()) throw new Error(stats.toString('errors-warnings'));
    return readFileSync(path.join(output.path, 'main.js'), 'utf8');
  },
};
