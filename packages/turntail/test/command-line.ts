import { closeSync, openSync } from 'node:fs';
import { Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { run } from '../src/cli/run.ts';

/**
 * Runs the command line in this process. What it prints can be read while it runs. An output is a pipe unless it is one of
 * the `terminals`. With `toFile`, stdout passes for a file.
 */
export function start(args, { cwd = '/', env = {}, terminals = [], columns = 100, rows = 24, toFile = false } = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const printed = { stdout: '', stderr: '' };
  const stream = (name) => {
    const write = (chunk, _encoding, done) => {
      printed[name] += chunk;
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY: terminals.includes(name), columns, rows });
  };
  const stdout = stream('stdout');
  if (toFile) {
    stdout.fd = openSync(import.meta.filename, 'r');
    onTestFinished(() => closeSync(stdout.fd));
  }
  const exited = run(args, { stdout, stderr: stream('stderr'), env, cwd, signal: stop.signal });
  return { printed, exited, stdout, stop: () => stop.abort() };
}

/** Runs the command line to its end. */
export async function turntail(args, options = {}) {
  const { printed, exited } = start(args, options);
  const code = await exited;
  return { code, ...printed };
}
