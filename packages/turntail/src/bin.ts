#!/usr/bin/env node
import { createWriteStream } from 'node:fs';
import { isFileOutput } from './cli/redirection.ts';
import { run } from './cli/run.ts';

const STDOUT = 1;

// Node's own stream for a redirected stdout takes a short write for a whole one, so a full disk would cut the output
// in silence. A file stream writes the rest, and so meets the error.
const stdout = isFileOutput(STDOUT) ? createWriteStream('', { fd: STDOUT, autoClose: false }) : process.stdout;

process.exitCode = await run(process.argv.slice(2), {
  stdout,
  stderr: process.stderr,
  env: process.env,
  cwd: process.cwd(),
});
