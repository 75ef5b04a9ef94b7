// Turns the visitor's text into a module that can import the package as an app would.
/* global PLAYGROUND_PACKAGES -- scripts/site.mjs defines it, and writes a module for each */
import {parse} from 'acorn';
import {importsIn} from './imports.js';

const urlOf = (name) => new URL(`packages/${name}.js`, location).href;

const at = (sourceLine, error) => Object.assign(error, {sourceLine});

/** Engines give no position for a syntax error in an imported module, and the parser does. */
function parseModule(code) {
  try {
    return parse(code, {ecmaVersion: 'latest', sourceType: 'module', locations: true});
  } catch (error) {
    throw at(error.loc?.line, new SyntaxError(error.message.replace(/ \(\d+:\d+\)$/, '')));
  }
}

/** Loads the package that `node` imports, and checks that it has the names asked for. */
async function loadPackage({source: {value: name}, specifiers = [], loc}) {
  const refusal = (reason) => at(loc.start.line, new Error(`'${name}' ${reason}`));
  if (!PLAYGROUND_PACKAGES.includes(name))
    throw refusal(`is not here. You can import ${PLAYGROUND_PACKAGES.join(', ')}.`);
  const load = (each) =>
    import(urlOf(each)).catch(() => Promise.reject(refusal('did not load. Check the connection, and run again.')));
  // A program for the backend means tfjs by `tf`.
  if (name === 'tilewise/tfjs') self.tf = await load('@tensorflow/tfjs');
  const loaded = await load(name);
  for (const {type, imported} of specifiers) {
    const wanted = type === 'ImportDefaultSpecifier' ? 'default' : (imported?.name ?? imported?.value);
    if (wanted && !(wanted in loaded)) throw refusal(`exports no ${wanted}`);
  }
}

/** `run` evaluates `code` as a module, and `lineOf` finds the line of it at which an error was thrown. */
export async function loadProgram(code) {
  let [linked, from] = ['', 0];
  for (const node of importsIn(parseModule(code))) {
    await loadPackage(node);
    // A worker has no import map.
    linked += code.slice(from, node.source.start) + JSON.stringify(urlOf(node.source.value));
    from = node.source.end;
  }
  const url = URL.createObjectURL(new Blob([linked, code.slice(from)], {type: 'text/javascript'}));
  return {
    run: () => import(url),
    lineOf: (error) => parseInt(`${error?.stack}`.split(`${url}:`)[1]) || undefined,
  };
}
