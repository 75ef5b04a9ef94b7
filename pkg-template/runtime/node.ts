// Node's own modules, as far as they are used, on hosts that have them.

export interface NodeWorker {
  on(event: string, listener: (value: unknown) => void): void;
  unref(): void;
  terminate(): unknown;
}

interface NodeModules {
  fs: {
    promises: {readFile(path: string): Promise<Uint8Array>};
    realpathSync(path: string): string;
    statSync(path: string): {size: number};
    openSync(path: string, flags: 'r'): number;
    readSync(descriptor: number, into: Uint8Array, offset: number, length: number, position: number): number;
    closeSync(descriptor: number): void;
  };
  os: {availableParallelism(): number};
  path: {sep: string; dirname(path: string): string; join(...paths: string[]): string};
  url: {fileURLToPath(url: string | URL): string};
  worker_threads: {Worker: new (source: string, options: object) => NodeWorker};
}

type NodeProcess = {getBuiltinModule?<Name extends keyof NodeModules>(name: Name): NodeModules[Name]};

/** Bundlers do not take this for an import. It needs Node 20.16. */
export function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  return (globalThis as {process?: NodeProcess}).process?.getBuiltinModule?.(name);
}
