// `npm start`: the command line, or with no arguments the viewer on a copy of the bundled fixtures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const REPLAYED = 'claude/basic';
const CASES = [
  'claude/question',
  'claude/subagent',
  'claude/plan',
  'pi/basic',
  'pi/branch',
  'codex/basic',
  'kimi/basic',
  'dsh/basic',
  'hermes/basic',
  'cursor/basic',
  'opencode/v2-basic',
];

/** @param {string[]} args */
async function turntail(args) {
  // npm runs scripts in the project's folder, and tells where it was called from.
  const options = { stdio: /** @type {const} */ ('inherit'), cwd: process.env.INIT_CWD };
  const child = spawn(process.execPath, [join(root, 'packages/turntail/dist/bin.js'), ...args], options);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill());
  const [status] = await once(child, 'exit');
  process.exitCode = status ?? (child.killed ? 0 : 1);
}

/**
 * Writes a transcript again and again, a record at a time, as its agent did.
 * @param {string} path
 */
async function replay(path) {
  const records = readFileSync(path, 'utf8').trimEnd().split('\n');
  for (;;) {
    writeFileSync(path, '');
    for (const line of records) {
      const record = JSON.parse(line);
      appendFileSync(path, `${JSON.stringify({ ...record, timestamp: record.timestamp && new Date() })}\n`);
      if (['user', 'assistant'].includes(record.type)) await sleep(1200, undefined, { ref: false });
    }
    await sleep(20_000, undefined, { ref: false });
  }
}

async function tour() {
  const home = mkdtempSync(join(tmpdir(), 'turntail-tour-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  const copy = (/** @type {string} */ name) => cpSync(join(root, 'fixtures', name, 'home'), home, { recursive: true });
  copy(REPLAYED);
  const transcript = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((name) =>
    /projects.*\.jsonl$/.test(name),
  );
  if (transcript) void replay(join(home, transcript));
  CASES.forEach(copy);
  console.log('These are bundled recordings, and one is being replayed. For your own sessions: npm start -- serve');
  await turntail(['serve', '--home', home, '--port', '0']);
}

await (process.argv.length > 2 ? turntail(process.argv.slice(2)) : tour());
