// Node's types leave this to the DOM's.
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object) => { exports: unknown };
};

/**
 * The exports of a WebAssembly module that is given as base64, or undefined where it cannot run: under `--jitless`, on a
 * processor without vector instructions, or under a `ulimit -v` that forbids the gigabytes of addresses that V8 reserves.
 */
export function instantiate<Exports>(base64: string): Exports | undefined {
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(base64, 'base64'))).exports as Exports;
  } catch {
    return undefined;
  }
}
