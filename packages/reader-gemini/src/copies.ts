// Whenever Gemini CLI replaces what the model will be sent, as in a compaction, it writes that history to the log again,
// under new ids. A copied prompt looks like a real one, so only the lines around it tell.
import { type AnyJournal, Journal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { type GeminiRecord, isMessage, type Message } from './records.ts';

/** A message that the agent recorded as it happened is one of these, or a prompt. A copied response is a list of parts. */
const isNeverCopy = ({ type, content }: Message): boolean =>
  type !== 'user' && (type !== 'gemini' || typeof content === 'string');

/** What a message is. A `converted` one came from a document or an import, and its own lines tell nothing. */
export type Origin = 'recorded' | 'copy' | 'converted';

/** Tells the origin of each message that one walk meets. */
export class Origins {
  readonly #journal: AnyJournal<GeminiRecord>;
  readonly #scan: Scan;
  /** Whether the walk has got below the first `$set`. */
  #isAmongConverted: boolean;
  /** Where the last `$set` that was searched for starts. */
  #lastSet = Infinity;
  /** Where the run of copies starts that the last `$patch` closed. */
  #copiesStart = Infinity;

  constructor(journal: AnyJournal<GeminiRecord>, scan: Scan) {
    this.#journal = journal;
    this.#scan = quietScan(scan);
    this.#isAmongConverted = !(journal instanceof Journal);
  }

  /** The origin of a message. A compaction's copies are known by having no stamp, even while they are being written. */
  async of(message: Message, start: number, isStamped: boolean): Promise<Origin> {
    if (this.#isAmongConverted) return 'converted';
    if (start >= this.#copiesStart) return 'copy';
    this.#copiesStart = Infinity;
    if (isStamped) return 'recorded';
    if (!(await this.#followsSet(start))) return 'converted';
    return isNeverCopy(message) ? 'recorded' : 'copy';
  }

  /**
   * Takes note of a `$patch` that removes messages. Copies that have stamps, as after old outputs were trimmed, are the run
   * of messages just before it, when it removes what they follow and at least as many.
   */
  async notePatch(start: number, removeIds: readonly string[]): Promise<void> {
    const removed = new Set(removeIds);
    let length = 0;
    let hasResponse = false;
    for await (const located of this.#journal.backward(this.#scan, { end: start })) {
      const { record } = located;
      if (record.type === 'stamp') continue;
      if (isMessage(record) && removed.has(record.id)) {
        if (hasResponse) this.#copiesStart = located.end;
        return;
      }
      if (!isMessage(record) || isNeverCopy(record) || length++ === removed.size) return;
      hasResponse ||= record.type === 'gemini';
    }
  }

  async #followsSet(start: number): Promise<boolean> {
    if (start > this.#lastSet) return true;
    for await (const located of this.#journal.backward(this.#scan, { end: start }, '"$set"')) {
      if (located.record.type !== 'stamp' && located.record.type !== 'set') continue;
      this.#lastSet = located.start;
      return true;
    }
    this.#isAmongConverted = true;
    return false;
  }
}
