import type { Session } from '@turntail/core';
import { bySessionOrder } from '../protocol/sessions-update.ts';
import type { SourcePart } from './list-source.ts';
import type { Row } from './rows.ts';

/** A place in one reader's rows, as they were when it was made, for merging them with those of others. */
export class Front {
  readonly part: SourcePart;
  /** How many rows it has reached. */
  depth = 0;
  /** The next row that passes. Undefined if none of those that have been read is left. */
  row?: Row;
  /** The session of that row. Without one, the last that was read, after which any other would come. */
  session?: Session;
  readonly #rows: readonly Row[];
  readonly #hasMore: boolean;
  readonly #passes: (session: Session) => boolean;

  constructor(part: SourcePart, passes: (session: Session) => boolean) {
    this.part = part;
    this.#rows = part.list.rows;
    this.#hasMore = part.list.hasMore;
    this.#passes = passes;
    this.advance();
  }

  /** Whether the reader has nothing more to give. */
  get isDone(): boolean {
    return !this.row && !this.#hasMore;
  }

  advance(): void {
    this.row = undefined;
    while (!this.row && this.depth < this.#rows.length) {
      const row = this.#rows[this.depth++] as Row;
      this.session = row.session;
      if (this.#passes(row.session)) this.row = row;
    }
  }
}

/** The front whose next session is the newest, or may be. */
export function newestFront(fronts: readonly Front[]): Front | undefined {
  let newest: Front | undefined;
  for (const front of fronts) {
    if (front.isDone) continue;
    if (!front.session) return front;
    if (!newest?.session || bySessionOrder(front.session, newest.session) < 0) newest = front;
  }
  return newest;
}
