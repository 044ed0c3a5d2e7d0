// What can happen to a store's files while they are read and followed.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { collect, fingerprint, follow, outcomeOf, readAll, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { HistoryError, search } from '../../src/index.ts';
import { coldRead, editText, finished, IN_ONE_DOCUMENT, isWindows, providers, shows } from './rig.ts';

const NOBODY = 65534;
const reword = (path) => editText(path, (text) => text.replaceAll('Answer', 'Retort'));
const reworded = (entries) => JSON.parse(JSON.stringify(entries).replaceAll('Answer', 'Retort'));

const CHANGES = {
  'cut in half': (path) => fs.truncateSync(path, fs.statSync(path).size >> 1),
  emptied: (path) => fs.truncateSync(path),
  deleted: (path) => fs.rmSync(path),
  'rewritten at the same size': reword,
  replaced(path) {
    const copy = join(tempHome(), path.slice(-8).replace(/[\\/]/g, ''));
    fs.copyFileSync(path, copy);
    reword(copy);
    fs.renameSync(copy, path);
  },
};

const IMPOSTORS = {
  'a FIFO': (path) => execFileSync('mkfifo', [path]),
  'a link to a device': (path) => fs.symlinkSync('/dev/zero', path),
  'a folder': (path) => fs.mkdirSync(path),
  'a loop of links': (path) => fs.symlinkSync(path, path),
};

// Windows lets nobody replace or move an open database, and has neither FIFOs nor modes.
const TOP_FOLDER = /[\\/](sessions|projects|conversations)$/;

/** Root reads anything. Each test file has a process of its own. */
async function asNobody(read) {
  const isRoot = process.geteuid() === 0;
  if (isRoot) process.seteuid(NOBODY);
  try {
    return await read();
  } finally {
    if (isRoot) process.seteuid(0);
  }
}

/** The largest file of a store, which holds its conversation. */
const fileOf = ({ files }) => files.toSorted((a, b) => fs.statSync(b).size - fs.statSync(a).size)[0];

/** The folders between a home and a file in it, innermost first. */
const foldersAbove = (path, home) =>
  dirname(path) === home ? [] : [dirname(path), ...foldersAbove(dirname(path), home)];

describe.skipIf(isWindows).each(providers)('%s', (provider) => {
  test.each(Object.keys(CHANGES))('keeps up with files that are %s in mid-read, and then restored', async (change) => {
    const store = await finished(provider);
    const originals = store.files.map((path) => fs.readFileSync(path));
    const reader = store.reader();
    const viewer = follow(reader, store.id);
    await shows(viewer, store.entries);
    const reading = store
      .reader({ bounds: { scanBytes: 1 } })
      .entries(store.id)
      [Symbol.asyncIterator]();
    await reading.next();

    store.files.forEach((path) => void CHANGES[change](path));
    const damaged = fingerprint(store.home);
    await outcomeOf(collect({ [Symbol.asyncIterator]: () => reading }));
    const cold = await coldRead(store);
    if (/^re/.test(change)) expect(cold).toEqual(reworded(store.entries));
    else expect(cold).not.toEqual(store.entries);
    // A document that is cut short is being saved, so its last whole version is still shown.
    const isKept = IN_ONE_DOCUMENT.includes(provider) && /^(cut|emptied)/.test(change);
    await shows(viewer, isKept ? store.entries : cold);
    expect(fingerprint(store.home)).toEqual(damaged);

    store.files.forEach((path, index) => void fs.writeFileSync(path, originals[index]));
    await shows(viewer, store.entries);
    expect(await readAll(reader, store.id)).toEqual(store.entries);
  });

  test('drops a session whose folders are moved away, and finds it when they are back', async () => {
    const store = await finished(provider);
    const away = join(tempHome(), 'away');
    const viewer = follow(store.reader(), store.id);
    await shows(viewer, store.entries);
    fs.renameSync(store.home, away);
    await viewer.until(() => viewer.updates.at(-1).code === 'not_found');
    fs.renameSync(away, store.home);
    await shows(viewer, store.entries);
  });

  test.each(['files', 'folders'])('names the cause while its %s are unreadable, and recovers', async (kind) => {
    const store = await finished(provider);
    const reader = store.reader();
    const viewer = follow(reader, store.id);
    await shows(viewer, store.entries);
    const locked = kind === 'files' ? store.files : fs.readdirSync(store.home).map((name) => join(store.home, name));
    fs.chmodSync(store.home, 0o755);
    for (const path of locked) fs.chmodSync(path, 0);
    await asNobody(async () => {
      expect(await coldRead(store)).toMatchObject({ code: 'access_denied' });
      const { sessions, problems } = await store.reader().sessions();
      expect([...sessions.map(({ problem }) => problem), ...problems.map(({ code }) => code)]).toContain(
        'access_denied',
      );
      await outcomeOf(readAll(reader, store.id));
    });
    for (const path of locked) fs.chmodSync(path, 0o700);
    expect(await readAll(reader, store.id)).toEqual(store.entries);
    await shows(viewer, store.entries);
  });

  test.each([0o000, 0o444])('names the cause when any one folder has the mode %i', async (mode) => {
    const store = await finished(provider);
    fs.chmodSync(store.home, 0o755);
    for (const folder of foldersAbove(fileOf(store), store.home)) {
      fs.chmodSync(folder, mode);
      const [outcome, { sessions, problems }] = await asNobody(async () => [
        await coldRead(store),
        await store.reader().sessions(),
      ]);
      fs.chmodSync(folder, 0o755);
      expect(outcome, folder).toMatchObject({ code: 'access_denied' });
      const codes = [...sessions.map(({ problem }) => problem), ...problems.map(({ code }) => code)];
      expect(codes, folder).toContain('access_denied');
    }
  });

  test("follows a store's top folder that was moved to another disk", async () => {
    const store = await finished(provider);
    const { roots } = store.reader().source;
    const isTop = (folder) => roots.includes(folder) || (roots.includes(dirname(folder)) && TOP_FOLDER.test(folder));
    const tops = foldersAbove(fileOf(store), store.home).filter(isTop);
    expect(tops).not.toEqual([]);
    for (const folder of tops) {
      const elsewhere = join(tempHome(), 'moved');
      fs.renameSync(folder, elsewhere);
      fs.symlinkSync(elsewhere, folder);
      expect(await coldRead(store), folder).toEqual(store.entries);
      expect(await store.reader().sessions(), folder).toMatchObject({ sessions: [{ id: store.id }], problems: [] });
    }
  });

  test.each(Object.keys(IMPOSTORS))('answers with %s in the place of any file', async (impostor) => {
    const store = await finished(provider);
    const aside = join(tempHome(), 'aside');
    const reader = store.reader();
    const outcomes = [];
    for (const path of store.files) {
      fs.renameSync(path, aside);
      IMPOSTORS[impostor](path);
      await reader.sessions();
      await search(reader, { query: 'Answer' });
      await expect(reader.page({ path })).rejects.toBeInstanceOf(HistoryError);
      outcomes.push(await outcomeOf(readAll(reader, store.id)));
      fs.rmSync(path, { recursive: true });
      fs.renameSync(aside, path);
    }
    expect(outcomes).toContainEqual(expect.any(HistoryError));
    expect(await readAll(reader, store.id)).toEqual(store.entries);
  });

  test('reads a store whose root is a link', async () => {
    const store = await finished(provider);
    const reader = store.reader();
    for (const root of reader.source.roots.filter((path) => fs.existsSync(path))) {
      const target = join(tempHome(), 'elsewhere');
      fs.renameSync(root, target);
      fs.symlinkSync(target, root);
    }
    expect(await reader.sessions()).toMatchObject({ sessions: [{ id: store.id }], problems: [] });
    await shows(follow(reader, store.id), store.entries);
  });
});
