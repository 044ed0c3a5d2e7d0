// A compaction writes the first few messages again (the head), then a summary, then the latest messages (the tail).
// Most builds give the copies new times and no mark, and people do type "continue" twice, so a copy is told by where
// it stands. The earliest row of each message is the one to show, since later ones may be cut short.
import { digest } from '@turntail/core/provider';
import { readContent } from './content.ts';
import { typedIn } from './prompts.ts';
import type { KeyRow } from './records.ts';

/** How much of a text is its key. */
const KEY_LENGTH = 200;
const LONGEST_HEAD = 32;
const LONGEST_TAIL = 4096;
/** Copies are written together. A row that comes this many seconds after all others is something new. */
const PAUSE_SECONDS = 0.5;

/** A prompt or a response, with the results of its calls. */
interface Message {
  key: string;
  /** Its key and time, which a copy from a late build shares. */
  stamp: string;
  rows: number[];
  /** Whether its row is active or compacted, rather than undone or replaced. */
  isShown: boolean;
  isDropped: boolean;
  holdsSummary: boolean;
}

/** The messages since a summary, for as long as they may be a repeat of the last ones before it. */
interface Tail {
  messages: Message[];
  /** The end of the history at the summary, and the places in it at which the repeat may start. */
  history: Message[];
  starts?: number[];
  /** Whether the messages so far repeat the history to its very end. */
  isWhole: boolean;
}

/** Finds the copies among a conversation's rows, which it is given in order and can be given more of at any time. */
export class Copies {
  /** The rows that are not to be shown. */
  readonly dropped = new Set<number>();
  /** The summaries that were merged with a copy. */
  readonly carriers = new Set<number>();
  readonly #messages: Message[] = [];
  /** The first messages that are shown, which a head repeats. It and they never overlap. */
  readonly #opening: Message[] = [];
  readonly #byStamp = new Map<string, Message>();
  readonly #displayOrders = new Set<number>();
  #tail?: Tail;
  #latest = -Infinity;

  /** Takes the next row, which may show earlier ones to be copies too. */
  add(row: KeyRow): void {
    if (row.role === 'tool') this.#addResult(row.id);
    if (row.role === 'user' || row.role === 'assistant') this.#addMessage(row);
    this.#latest = Math.max(this.#latest, row.time ?? -Infinity);
  }

  #addResult(id: number): void {
    const call = this.#messages.at(-1);
    call?.rows.push(id);
    if (call?.isDropped) this.dropped.add(id);
  }

  #addMessage(row: KeyRow): void {
    const { text, omitted, isSummary } = readContent(row);
    const { time = this.#latest, displayOrder, isShown } = row;
    // A pause after a whole repeat ends it, though a person who repeats themselves could make it look longer.
    if (this.#tail?.isWhole && time > this.#latest + PAUSE_SECONDS) this.#tail = undefined;
    if (isSummary) this.#startGeneration();

    // Compaction adds and removes injected rows as it likes, so they are no evidence.
    const said = (row.role === 'user' ? typedIn(text, row.kind) : text)?.trim();
    if (!said && !omitted && row.firstCall === undefined) return;
    const key = digest(`${row.role} ${row.firstCall ?? text.trim().slice(0, KEY_LENGTH)}`);
    const stamp = `${key} ${time}`;
    const message = { key, stamp, rows: [row.id], isShown, isDropped: false, holdsSummary: isSummary };
    this.#messages.push(message);
    if (isShown && this.#opening.length < 2 * LONGEST_HEAD) this.#opening.push(message);

    const twin = this.#byStamp.get(stamp);
    // Late builds retire the tail's originals, which leaves the copies to stand for them.
    if (twin && !twin.isShown) this.#tail = undefined;
    if (!twin?.isShown) this.#byStamp.set(stamp, message);
    // Old builds give every row of a turn one time, so a twin counts only where time has stepped back.
    else if (time < this.#latest) this.#drop(message);
    if (isShown && displayOrder !== undefined) {
      if (this.#displayOrders.has(displayOrder)) this.#drop(message);
      this.#displayOrders.add(displayOrder);
    }
    if (this.#tail) this.#extend(this.#tail, message);
  }

  #startGeneration(): void {
    const messages = this.#messages;
    for (let length = this.#opening.length >> 1; length > 0; length--) {
      const head = messages.slice(-length);
      if (head.some((message, index) => message.key !== this.#opening[index]?.key)) continue;
      for (const message of head) this.#drop(message);
      break;
    }
    const history = messages.slice(-LONGEST_TAIL).filter(({ isShown, isDropped }) => isShown && !isDropped);
    this.#tail = { messages: [], history, isWhole: false };
  }

  #extend(tail: Tail, message: Message): void {
    const { messages, history } = tail;
    const offset = messages.push(message) - 1;
    tail.starts = (tail.starts ?? [...history.keys()]).filter((start) => history[start + offset]?.key === message.key);
    if (tail.starts.length === 0) this.#tail = undefined;
    tail.isWhole = tail.starts.includes(history.length - messages.length);
    if (!tail.isWhole) return;
    for (const [index, copy] of messages.entries()) {
      this.#drop(copy);
      // An undo that reaches into the tail retires only the copies.
      const original = history.at(index - messages.length);
      if (original && !copy.isShown) this.#retire(original);
    }
  }

  #retire(message: Message): void {
    this.#drop(message);
    message.isShown = false;
  }

  #drop(message: Message): void {
    if (message.isDropped) return;
    message.isDropped = true;
    for (const [index, id] of message.rows.entries()) {
      (index === 0 && message.holdsSummary ? this.carriers : this.dropped).add(id);
    }
  }
}
