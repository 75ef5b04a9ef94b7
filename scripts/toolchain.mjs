// Finds the Rust tools that the project keeps in .tools/.
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '..');
const tools = path.join(root, '.tools');

/** The environment in which cargo, wasm-bindgen and wasm-pack run. */
export function rustEnvironment() {
  const bins = [path.join(tools, 'bin'), path.join(tools, 'conda', 'bin')];
  return {...process.env, PATH: [...bins, process.env.PATH].join(path.delimiter)};
}
