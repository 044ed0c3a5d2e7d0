// One session that is kept as loose files: what its branch is, and what it means.
import { join } from 'node:path';
import { mayExist } from '@turntail/core/jsonl';
import { type BilledRequest, type Description, parseJson, quietScan, type Scan } from '@turntail/core/provider';
import { parseNoting } from '@turntail/fields';
import type { Agent } from '../agents.ts';
import { launchOf } from '../launches.ts';
import { Created, type Key, type SessionFile } from '../records.ts';
import { FIRST_MESSAGES, MESSAGES_NEAR, rewound, type StoredMessage } from '../rows.ts';
import { Billed, requestOf } from '../spend.ts';
import { firstPromptIn, isNamed } from '../titles.ts';
import type { Conversation } from '../walk.ts';
import { compareKeys, isRecordId, keyOf, type StorageFolder } from './folder.ts';

/** A session's own facts and its messages' keys, oldest first, as of one look. */
export interface Branch {
  facts: SessionFile;
  /** The messages that are not undone. */
  keys: Key[];
  /** When its last message began, undone or not. */
  updatedAt: number;
}

/** A session whose own file is at `path`. It keeps nothing between calls. */
export class LooseSession implements Conversation {
  readonly agent: Agent;
  readonly storage: StorageFolder;
  readonly id: string;
  readonly path: string;

  constructor(agent: Agent, storage: StorageFolder, id: string, path: string) {
    this.agent = agent;
    this.storage = storage;
    this.id = id;
    this.path = path;
  }

  /** Reads its own file, and lists its messages. */
  async branch(scan: Scan): Promise<Branch> {
    const facts = await this.storage.session(this.path, scan);
    const { revert, time } = facts;
    const all = this.storage.keys(this.id, time.created);
    const cut = revert && keyOf(revert.messageID, time.created);
    const isShown = (key: Key) => !cut || compareKeys(key, cut) < 0 || (key.id === cut.id && !!revert?.partID);
    return { facts, keys: all.filter(isShown), updatedAt: Math.max(time.created, all.at(-1)?.at ?? 0) };
  }

  /** A message of the branch, without the parts that are undone. */
  message({ facts: { revert } }: Branch, key: Key, scan: Scan): Promise<StoredMessage> {
    return this.storage.message(this.id, key, scan, key.id === revert?.messageID ? revert.partID : undefined);
  }

  async *messages(scan: Scan, from?: string): AsyncGenerator<StoredMessage> {
    const branch = await this.branch(scan);
    scan.observe?.({ version: branch.facts.version });
    const count = from === undefined ? branch.keys.length : branch.keys.findIndex(({ id }) => id === from) + 1;
    if (from !== undefined && count === 0) throw rewound();
    for (const key of branch.keys.slice(0, count).reverse()) yield await this.message(branch, key, scan);
  }

  /** Whether the agent has ever written a todo list for it. */
  hasPlan(): boolean {
    return mayExist(join(this.storage.path, 'todo', `${this.id}.json`));
  }

  async describe(scan: Scan): Promise<Description> {
    const branch = await this.branch(scan);
    const { directory: cwd, parentID: parent, title: given, time } = branch.facts;
    const title = isNamed(given) ? given : await this.#firstPrompt(branch, scan);
    const times = { createdAt: time.created, updatedAt: branch.updatedAt, archived: Boolean(time.archived) };
    const session = { id: this.id, cwd, title, parent, ...times };
    return { ...session, ...(await this.#launch(session, scan)) };
  }

  /** The requests of all its messages, undone ones too. Their keys are those that the database would give. */
  async *spend(scan: Scan): AsyncGenerator<BilledRequest> {
    const { time } = await this.storage.session(this.path, scan);
    for (const { id, at } of this.storage.keys(this.id, time.created)) {
      const row = await this.storage.record(this.storage.messageFile(this.id, id), scan);
      const value = parseJson(row?.data);
      const message = parseNoting(Billed, value, scan);
      if (row && !message) scan.note(row.oversized ? 'oversized_record' : 'malformed_record');
      if (message?.tokens) yield requestOf(message, Created.safeParse(value).data?.time.created ?? at);
    }
  }

  async #firstPrompt(branch: Branch, scan: Scan): Promise<string | undefined> {
    for (const key of branch.keys.slice(0, FIRST_MESSAGES)) {
      const text = firstPromptIn([await this.message(branch, key, scan)], this.agent, scan);
      if (text) return text;
    }
    return undefined;
  }

  async #launch(child: Description & { createdAt: number }, scan: Scan) {
    const { parent, createdAt } = child;
    if (!parent || !isRecordId(parent)) return undefined;
    const before = this.storage.keys(parent, createdAt).filter(({ at }) => at <= createdAt);
    for (const key of before.slice(-MESSAGES_NEAR).reverse()) {
      const launch = launchOf(child, [await this.storage.message(parent, key, quietScan(scan))], scan);
      if (launch) return launch;
    }
    return undefined;
  }
}
