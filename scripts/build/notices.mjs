// Gathers the licences of the npm packages and crates whose code is inside the package.
import {execFileSync} from 'node:child_process';
import {readFileSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {TARGET, root, rustEnvironment} from '../toolchain.mjs';
import {writeInPackage} from './layout.mjs';

const read = (...parts) => readFileSync(path.resolve(root, ...parts), 'utf8');

/** The licence file in `folder`, preferring MIT's where there is a choice. */
function licenceIn(folder) {
  const files = readdirSync(path.resolve(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
  const file = files.find((name) => /mit/i.test(name)) ?? files[0];
  return file && read(folder, file);
}

/** A package with no licence file states its terms at the head of each source file. */
function licenceAtHeadOf(file) {
  const comment = read(file).match(/^(\/\/.*\n|\n)*/)[0];
  if (!/copyright/i.test(comment)) throw new Error(`found no licence for ${file}`);
  return comment.replace(/^\/\/ ?/gm, '');
}

function npmNotices(bundledFiles) {
  return bundledFiles.flatMap((file) => {
    const [folder] = file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
    if (!folder) return [];
    const {name, version} = JSON.parse(read(folder, 'package.json'));
    return {name: `${name} ${version}`, text: licenceIn(folder) ?? licenceAtHeadOf(file)};
  });
}

function crateNotices() {
  const command = ['metadata', '--format-version=1', '--filter-platform', TARGET];
  const options = {cwd: root, env: rustEnvironment(), maxBuffer: 1 << 26};
  const {packages, resolve, workspace_members: own} = JSON.parse(execFileSync('cargo', command, options));
  const crate = (id) => packages.find((each) => each.id === id);
  const isMacro = (id) => crate(id).targets.some(({kind}) => kind.includes('proc-macro'));
  const linked = new Set(own);
  for (const id of linked) {
    for (const {pkg, dep_kinds: kinds} of resolve.nodes.find((node) => node.id === id).deps) {
      if (kinds.some(({kind}) => kind === null) && !isMacro(pkg)) linked.add(pkg);
    }
  }
  return [...linked].slice(own.length).map((id) => {
    const {name, version, license, manifest_path: manifest} = crate(id);
    return {name: `${name} ${version}`, text: licenceIn(path.dirname(manifest)) ?? `Licensed under ${license}.`};
  });
}

const STANDARD_LIBRARY = {
  name: 'The Rust standard library',
  text: 'Copyright The Rust Project Contributors. Licensed under MIT OR Apache-2.0, whose texts come with this package.',
};

/** libjpeg-turbo-rs follows their library, whose terms ask for this sentence. */
const JPEG_GROUP = {
  name: 'The JPEG codec',
  text: 'This software is based in part on the work of the Independent JPEG Group.',
};

export function writeNotices(bundledFiles) {
  const namesByText = new Map();
  for (const {name, text} of [...npmNotices(bundledFiles), ...crateNotices(), STANDARD_LIBRARY, JPEG_GROUP]) {
    namesByText.set(text, (namesByText.get(text) ?? new Set()).add(name));
  }
  const sections = [...namesByText].map(([text, names]) => `== ${[...names].join(', ')}\n\n${text.trim()}\n`);
  writeInPackage('NOTICES.txt', ['tilewise is built with these libraries.\n', ...sections].join('\n'));
}
