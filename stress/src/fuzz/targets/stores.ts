import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHistory } from 'turntail';
import type { Random } from '../../random.ts';
import { throughCompression } from '../../zstd.ts';
import { mutateBytes } from '../bytes.ts';
import { mutateDatabase } from '../database.ts';
import { copyFixture, filesIn, fixturesOf, PROVIDERS } from '../fixtures.ts';
import { mutateLines } from '../json.ts';
import { READS } from '../reads.ts';
import type { Target } from '../target.ts';

/** Most damage keeps the container valid, since only that reaches the code behind its parser. */
function damage(path: string, random: Random): void {
  const bytes = readFileSync(path);
  const rewrite = (data: string | Uint8Array) => writeFileSync(path, data);
  const mutateText = (plain: Buffer) => Buffer.from(mutateLines(plain.toString(), random));
  if (random.below(4) === 0) rewrite(mutateBytes(bytes, random));
  else if (bytes.toString('latin1', 0, 6) === 'SQLite') mutateDatabase(path, random);
  else if (/\.(jsonl?|zstd?)$/.test(path)) rewrite(throughCompression(path, bytes, mutateText));
  else rewrite(mutateBytes(bytes, random));
}

/** Whole fixtures with some files damaged, through every reader. Each provider is as likely, however many it has. */
export const stores: Target = (home) => async (random, attempt) => {
  const provider = random.pick(PROVIDERS);
  rmSync(home, { recursive: true });
  const ids = copyFixture(provider, random.pick(fixturesOf(provider)), home);
  const files = filesIn(/./, home);
  // Closing a database removes its log.
  for (const path of new Set([random.pick(files), random.pick(files)])) if (existsSync(path)) damage(path, random);

  const bounds = random.pick([{}, {}, { scanBytes: 2000 }, { recordBytes: 4000, entryBytes: 1000 }]);
  const history = createHistory({ home, bounds, reasoning: random.below(2) === 0 });
  const reader = history.reader(provider);
  const listed = (await attempt(() => reader.sessions({ subagents: true })))?.sessions ?? [];
  const id = random.pick([...ids, ...listed.map((session) => session.id)]);
  // All reads share one walk, so more stores find more than more reads of each would.
  await attempt(async () => JSON.stringify(await random.pick(READS)(reader, id, random)));
  history.close();
};

const TEXT_LAYOUT = `user:
<timestamp>Monday, Jan 5, 2026, 9:15 AM (UTC+5:30)</timestamp>
<user_query>
Read the cart
</user_query>

assistant:
[Thinking] First
  the file.
Reading it.
[Tool call] Read
  path: cart.js
[Tool call] AskQuestion
  {"questions":[{"prompt":"Which?","options":[{"label":"This"}]}]}
[Tool result] Read
  export const cart = [];
`;

/** Cursor's oldest layout, which no fixture has. */
export const plainText: Target = (home) => {
  const folder = join(home, '.cursor', 'projects', 'home-dev-shop', 'agent-transcripts');
  mkdirSync(folder, { recursive: true });
  return (random, attempt) => {
    writeFileSync(join(folder, 'chat.txt'), mutateBytes(Buffer.from(TEXT_LAYOUT.repeat(2)), random));
    const reader = createHistory({ home, reasoning: true }).reader('cursor');
    return attempt(() => random.pick(READS)(reader, 'chat', random));
  };
};
