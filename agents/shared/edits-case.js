import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { CWD, put } from './home.js';

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('');

/** Files that agents' patches are apt to get wrong. In each, `old_price` becomes `new_price`. */
const FILES = {
  'plain.js': `${lines(9, (n) => `line(${n});\n`)}old_price();\n${lines(9, (n) => `after(${n});\n`)}`,
  'tabs.go': `${lines(9, (n) => `\tline(${n})\n`)}\t\told_price()\n\n\tend()\n`,
  'long-tabs.go': `${lines(4000, (n) => `\tline(${n})\n`)}\t\told_price()\n\tend()\n`,
  'long-spaces.py': `${lines(4000, (n) => `    line(${n})\n`)}    old_price()\n    end()\n`,
  'crlf.bat': 'first\r\nsecond\r\nold_price\r\nlast\r\n',
  'unended.txt': 'first\nold_price',
};

const LIBRARY = new URL('../../packages/turntail/dist/index.js', import.meta.url).href;

/** A session's entries, read by this `node`. The SQLite driver loads only in the release that it was built for. */
function entriesOf(provider, id, node = process.execPath) {
  const code = `const [library, provider, id] = process.argv.slice(1);
    const { createHistory } = await import(library);
    console.log(JSON.stringify((await createHistory().reader(provider).page(id)).entries));`;
  return JSON.parse(execFileSync(node, ['--input-type=module', '--eval', code, LIBRARY, provider, id]));
}

/** The case in which the real agent edits files, and each numbered diff must turn the file as it was into what it became. */
export function editsCase(provider, more) {
  async function play(r) {
    const { applyPatch } = createRequire(new URL('../../packages/core/', import.meta.url))('diff');
    const names = Object.keys(FILES);
    for (const name of names) put(`${CWD}/${name}`, FILES[name]);
    await r.create();
    await r.turn('Rename the price.', [
      { tools: names.map((name) => r.tool.read(name)) },
      { tools: names.map((name) => r.tool.edit(name, 'old_price', 'new_price')) },
      { text: 'Renamed.' },
    ]);
    await r.agent.stop();

    const entries = entriesOf(provider, r.session.id, more.node);
    const changes = entries.flatMap(({ tools = [] }) => tools).flatMap(({ changes = [] }) => changes);
    assert.deepEqual(
      changes.map(({ path, added, removed }) => [path, added, removed]),
      names.map((name) => [`${CWD}/${name}`, 1, 1]),
    );
    for (const [index, { path, diff, numbered }] of changes.entries()) {
      const [name, became] = [names[index], readFileSync(path, 'utf8')];
      assert.equal(Boolean(numbered), !more.unnumbered?.includes(name), `Whether the diff of ${name} is numbered`);
      if (!numbered) continue;
      assert.equal(applyPatch(FILES[name], diff), became, `The diff of ${name} does not give the file as it became.`);
      // `applyPatch` would also find a hunk that has the wrong line number.
      const [, start, first] = /^@@ -(\d+).*\n.(.*)/.exec(diff);
      assert.equal(FILES[name].split(/\r?\n/)[start - 1], first, `The diff of ${name} starts at another line.`);
    }
  }
  return { ...more, asserts: true, play };
}
