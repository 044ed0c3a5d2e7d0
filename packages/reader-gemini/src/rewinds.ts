// What the person's `/rewind` takes back: all from the prompt that it names. That may be a compaction's copy of a prompt,
// and then the original goes too, which only its text identifies.
import type { AnyJournal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import type { Origin } from './copies.ts';
import { type GeminiRecord, isMessage, type Message, messageIn, textIn } from './records.ts';

/** The prompt that a rewind names. `repeats` counts the later copies beside it that have the same text. */
interface Target {
  start: number;
  text: string;
  repeats: number;
}

/** Says which records of one backward walk were rewound. */
export class Rewinds {
  readonly #journal: AnyJournal<GeminiRecord>;
  readonly #scan: Scan;
  /** The line that the walk is passing down to. */
  #target?: Target;
  /** The copies whose originals are still ahead, the innermost last. */
  readonly #copied: Target[] = [];

  constructor(journal: AnyJournal<GeminiRecord>, scan: Scan) {
    this.#journal = journal;
    this.#scan = scan;
  }

  /** Whether the walk is among records that were rewound. */
  get isRewinding(): boolean {
    return this.#target !== undefined || this.#copied.length > 0;
  }

  /** Takes a rewind to a message. One that lies within a later rewind changes nothing. */
  async add(id: string, start: number): Promise<void> {
    if (this.#target) return;
    this.#target = await this.#find(id, start);
    if (!this.#target) this.noteLoss();
  }

  /** Takes a record that was rewound. */
  pass(record: GeminiRecord, start: number, origin: Origin | undefined): void {
    const target = this.#target;
    const isSame = (sought: Target) => record.type === 'user' && textIn(record.content) === sought.text;
    if (target && start <= target.start) {
      this.#target = undefined;
      if (origin === 'copy' || record.type === 'set') this.#copied.push(target);
    } else if (target) {
      // A `$patch` closes each run of copies, and only the target's own run counts.
      if (record.type === 'patch') target.repeats = 0;
      else if (origin === 'copy' && isSame(target)) target.repeats++;
    } else {
      const copy = this.#copied.at(-1);
      if (copy && origin !== 'copy' && isSame(copy) && copy.repeats-- === 0) this.#copied.pop();
    }
  }

  /** Says that the place which a rewind names is not in the file. */
  noteLoss(): void {
    this.#scan.note('missing_parent');
    this.#scan.unverified = true;
  }

  /** The line that brought in a message. In 0.47 a copy has no line of its own, and lies in the list of a `$set`. */
  async #find(id: string, end: number): Promise<Target | undefined> {
    let listed: Target | undefined;
    for await (const { record, start } of this.#journal.backward(quietScan(this.#scan), { end }, JSON.stringify(id))) {
      if (isMessage(record) && record.id === id) return { start, text: textIn(record.content), repeats: 0 };
      const messages = record.type === 'set' ? (record.messages ?? []).flatMap((value) => messageIn(value) ?? []) : [];
      listed = targetAmong(messages, id, start) ?? listed;
    }
    return listed;
  }
}

function targetAmong(messages: readonly Message[], id: string, start: number): Target | undefined {
  const index = messages.findIndex((message) => message.id === id);
  if (index < 0) return undefined;
  const text = textIn(messages[index]?.content);
  const later = messages.slice(index + 1).filter(({ type, content }) => type === 'user' && textIn(content) === text);
  return { start, text, repeats: later.length };
}
