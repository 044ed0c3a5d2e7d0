// A cursor's checksum is no secret, so what lies inside one is as much input as a store is.
import { join } from 'node:path';
import { createHistory, search, turns } from 'turntail';
import { checksum } from '../../../../packages/core/src/walk/cursor.ts';
import { cursorScope } from '../../../../packages/core/src/walk/open-session.ts';
import { mutateBytes } from '../bytes.ts';
import { copyFixture, fixturesOf, PROVIDERS } from '../fixtures.ts';
import { mutateJson } from '../json.ts';
import type { Target } from '../target.ts';

const FILTER = { descendants: false, subagents: true };

/** A call that takes a cursor, and the scope that its cursors are signed for. */
interface Taker {
  scope: unknown;
  take(cursor: string | null): Promise<{ cursor: string | null }>;
}

function sign(scope: unknown, json: string | Buffer): string {
  const body = Buffer.from(json).toString('base64url');
  return `${body}.${checksum(scope, body)}`;
}

function takersOf(provider: string, home: string): Taker[] {
  // A listing and a search go on to a second page only in a store of many sessions.
  const id =
    fixturesOf(provider)
      .map((name) => copyFixture(provider, name, home))
      .at(-1)?.[0] ?? '';
  const reader = createHistory({ home, bounds: { cursorTtlMs: Infinity, scanBytes: 2000 } }).reader(provider);
  return [
    {
      scope: { providers: [provider], filter: FILTER },
      take: (cursor) => reader.sessions({ ...FILTER, limit: 1, cursor }),
    },
    { scope: cursorScope(provider, id, 'full'), take: (cursor) => reader.page(id, { limit: 2, cursor }) },
    { scope: cursorScope(provider, id, 'turns'), take: (cursor) => turns(reader, id, { limit: 1, cursor }) },
    {
      scope: { providers: [provider], query: 'e', technical: true },
      take: (cursor) => search(reader, { query: 'e', technical: true, cursor }),
    },
  ];
}

/** Real cursors of pages, turns, searches and listings, damaged inside and signed again. */
export const cursors: Target = async (folder) => {
  const samples: (Taker & { json: string })[] = [];
  for (const taker of PROVIDERS.flatMap((provider) => takersOf(provider, join(folder, provider)))) {
    const { cursor } = await taker.take(null);
    if (!cursor) continue;
    const json = Buffer.from(cursor.split('.')[0] ?? '', 'base64url').toString();
    if (sign(taker.scope, json) !== cursor) throw new Error(`The scope ${JSON.stringify(taker.scope)} is out of date.`);
    samples.push({ ...taker, json });
  }

  return (random, attempt) => {
    const { scope, take, json } = random.pick(samples);
    const damaged = random.below(8)
      ? mutateJson(json, random.pick(samples).json, random)
      : mutateBytes(Buffer.from(json), random);
    return attempt(() => take(sign(scope, damaged)));
  };
};
