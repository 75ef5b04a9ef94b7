// Turns the visitor's text into a module that can import the package as an app would.
import {parse} from 'acorn';

const loadTfjs = async () => (await import('./tfjs.js')).tf;

const PACKAGES = new Map([
  ['tilewise', () => import('tilewise')],
  ['tilewise/linalg', () => import('tilewise/linalg')],
  ['tilewise/npy', () => import('tilewise/npy')],
  ['tilewise/safetensors', () => import('tilewise/safetensors')],
  ['@tensorflow/tfjs-core', loadTfjs],
  [
    'tilewise/tfjs',
    async () => {
      // A program for the backend means tfjs by `tf`.
      self.tf = await loadTfjs();
      return import('tilewise/tfjs');
    },
  ],
]);

const moduleUrl = (source) => URL.createObjectURL(new Blob([source], {type: 'text/javascript'}));

const at = (sourceLine, error) => Object.assign(error, {sourceLine});

/** Engines give no position for a syntax error in an imported module, and the parser does. */
function parseModule(code) {
  try {
    return parse(code, {ecmaVersion: 'latest', sourceType: 'module', locations: true});
  } catch (error) {
    throw at(error.loc?.line, new SyntaxError(error.message.replace(/ \(\d+:\d+\)$/, '')));
  }
}

/** The URL of a module with what `declaration` imports. A worker has no import map, and the packages are bundled. */
async function standInFor({source: {value: name}, specifiers, loc}) {
  if (!PACKAGES.has(name)) {
    throw at(loc.start.line, new Error(`'${name}' is not here. You can import ${[...PACKAGES.keys()].join(', ')}.`));
  }
  const loaded = await PACKAGES.get(name)();
  const missing = specifiers.find(({imported}) => imported && !((imported.name ?? imported.value) in loaded));
  if (missing) throw at(loc.start.line, new Error(`'${name}' exports no ${missing.imported.name}`));
  (self.packages ??= {})[name] = loaded;
  const keys = Object.keys(loaded).filter((key) => key !== 'default');
  const exported = keys.map((key, i) => `const $${i} = all.${key}; export {$${i} as ${key}};`);
  return moduleUrl(`const all = packages['${name}']; export default all; ${exported.join(' ')}`);
}

/** `run` evaluates `code` as a module, and `lineOf` finds the line of it at which an error was thrown. */
export async function loadProgram(code) {
  const imports = parseModule(code).body.filter(({type}) => type === 'ImportDeclaration');
  let [linked, from] = ['', 0];
  for (const declaration of imports) {
    linked += `${code.slice(from, declaration.source.start)}'${await standInFor(declaration)}'`;
    from = declaration.source.end;
  }
  const url = moduleUrl(linked + code.slice(from));
  return {
    run: () => import(url),
    lineOf: (error) => parseInt(`${error?.stack}`.split(`${url}:`)[1]) || undefined,
  };
}
