import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HIDDEN, type WriterContext } from '@turntail/testing/script';
import { type Agent, databaseIn } from './opencode-database.ts';

type Fields = Record<string, unknown>;

/** Where the records of one 1.x session go: to tables, or to the loose files that came before them. */
export interface Records {
  id: string;
  nextId(prefix: string): string;
  addMessage(message: string, data: Fields): void;
  /** Adds a part, or writes it again. */
  putPart(message: string, part: string, data: Fields): void;
  removePart(message: string, part: string): void;
  removeMessage(message: string): void;
  stageUndo(message: string | undefined): void;
  close?(): void;
}

/** Where an agent kept its loose files. */
export const storageIn = (home: string, agent?: Agent): string => join(dirname(databaseIn(home, agent)), 'storage');

/** Writes each record of a session as a file of its own, in place. */
export function looseRecords({ home, cwd, disk, uuid, now }: WriterContext, agent?: Agent): Records {
  const id = `ses_${uuid().replaceAll('-', '')}`;
  const storage = storageIn(home, agent);
  const created = now().getTime();
  let isStarted = false;

  const write = (name: string, data: Fields) =>
    disk.run(() => {
      const path = join(storage, `${name}.json`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, JSON.stringify(data, null, 2));
    });
  const remove = (name: string) => disk.run(() => rmSync(join(storage, name), { recursive: true, force: true }));

  function stageUndo(messageID: string | undefined): void {
    const revert = messageID && { messageID, diff: HIDDEN };
    write(`session/project/${id}`, { id, directory: cwd, version: '1.0.0', time: { created }, revert });
  }

  return {
    id,
    stageUndo,
    nextId: (prefix) => `${prefix}_${(now().getTime() % 2 ** 36).toString(16).padStart(9, '0')}001${id.slice(4, 18)}`,
    addMessage(message, data) {
      if (!isStarted) stageUndo(undefined);
      isStarted = true;
      const time = { ...Object(data.time), created: now().getTime() };
      write(`message/${id}/${message}`, { id: message, sessionID: id, ...data, time });
    },
    putPart: (messageID, part, data) =>
      write(`part/${messageID}/${part}`, { id: part, sessionID: id, messageID, ...data }),
    removePart: (message, part) => remove(`part/${message}/${part}.json`),
    removeMessage(message) {
      remove(`message/${id}/${message}.json`);
      remove(`part/${message}`);
    },
  };
}
