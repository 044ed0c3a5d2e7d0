import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Entry, ToolCall, Usage } from '@turntail/core';
import { addUsage } from '@turntail/core/provider';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprint, tempHome } from '../homes.ts';
import { byTurn, collect, readAll } from '../reading.ts';
import type { ReaderSubject } from './subject.ts';

interface TrueCall {
  name?: string;
  status?: keyof typeof STATUSES;
  inputHas?: string;
  outputHas?: string;
}

/** What the person saw in a recorded case: the shape of `truth.json`. */
export interface Truth {
  sessions: {
    id: string;
    mayBeListedAs?: string;
    cwd?: string;
    title?: string;
    /** `inner` has the calls that ran inside a script or at the model's provider, which a reader may leave out. */
    turns: { prompt: string; replies: string[]; tools: TrueCall[]; inner?: TrueCall[] }[];
    usage?: { input?: number; output?: number; cached?: number };
  }[];
  /** Strings that are in the store and must never be exported. */
  hidden?: string[];
}

/** Agents record a stopped or refused call in ways that cannot always be told from an error. */
const STATUSES = {
  ok: ['ok'],
  unknown: ['unknown'],
  error: ['error', 'interrupted'],
  denied: ['denied', 'error'],
  unfinished: ['pending', 'interrupted'],
};

/** Marks undone text. An agent may keep a title that it made from such a prompt. */
const UNDONE = 'CANARY_ABANDONED';

/** Adds a test for each recorded case. */
export function testFixtures(subject: ReaderSubject, location: string | URL): void {
  const folder = location instanceof URL ? fileURLToPath(location) : location;
  const cases = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'truth.json')));

  test.each(cases)('reads the recorded case %s as the person saw it', async (name) => {
    const truth: Truth = JSON.parse(readFileSync(join(folder, name, 'truth.json'), 'utf8'));
    const home = tempHome(join(folder, name, 'home'));
    const before = fingerprint(home);
    const reader = subject.reader({ home });
    onTestFinished(() => reader.close());

    const { sessions } = await reader.sessions({ limit: 200 });
    expect(sessions).toHaveLength(truth.sessions.length);
    for (const { id, mayBeListedAs, cwd, title, turns, usage = {} } of truth.sessions) {
      expect(sessions.find((listed) => [id, mayBeListedAs].includes(listed.id))).toMatchObject({
        ...(cwd && { cwd }),
        ...(title && { title }),
      });
      const entries = await readAll(reader, id);
      expectTurns(entries, turns);
      expect(totals(entries)).toMatchObject(usage);
      expect(new Set(entries.map((entry) => entry.id)).size).toBe(entries.length);
      expect(await readAll(reader, id, { limit: 1 })).toEqual(entries);
      expect(await collect(reader.entries(id))).toEqual(entries);
      for (const secret of truth.hidden ?? [])
        expect(textOf([entries, secret === UNDONE || sessions])).not.toContain(secret);
    }
    reader.close();
    expect(fingerprint(home)).toEqual(before);
  });
}

/** A value as JSON, followed by its strings as they are. */
function textOf(value: unknown): string {
  const strings: string[] = [];
  const json = JSON.stringify(value, (_key, inner) => {
    if (typeof inner === 'string') strings.push(inner);
    return inner;
  });
  return [json, ...strings].join('\n');
}

function totals(entries: Entry[]): Required<NonNullable<Truth['sessions'][number]['usage']>> {
  let sum: Usage | undefined;
  for (const entry of entries) if (entry.role === 'assistant') sum = addUsage(sum, entry.usage);
  return { input: sum?.input ?? 0, output: sum?.output ?? 0, cached: (sum?.cacheRead ?? 0) + (sum?.cacheWrite ?? 0) };
}

function expectTurns(entries: Entry[], expected: Truth['sessions'][number]['turns']): void {
  // The blocks of one response are joined, so only the words are compared.
  const gist = ({ prompt, replies }: { prompt: string; replies: string[] }) => [
    prompt.toWellFormed().trim(),
    replies.join('').toWellFormed().replace(/\s/g, ''),
  ];
  const turns = byTurn(entries);
  expect(turns.map(gist)).toEqual(expected.map(gist));

  for (const [index, { tools, inner }] of expected.entries()) {
    const calls = turns[index]?.tools ?? [];
    const extra = calls.filter((call) => inner && !tools.some(({ name }) => name === call.name));
    expectCalls(
      calls.filter((call) => !extra.includes(call)),
      tools,
    );
    if (extra.length) expectCalls(extra, inner ?? []);
  }
}

function expectCalls(calls: ToolCall[], expected: TrueCall[]): void {
  expect(calls).toMatchObject(expected.map(({ name }) => (name ? { name } : {})));
  for (const [index, { status, inputHas = '', outputHas = '' }] of expected.entries()) {
    const call = calls[index];
    if (status) expect(STATUSES[status]).toContain(call?.status);
    expect(textOf(call?.input)).toContain(inputHas);
    expect(textOf([call?.output, call?.questions])).toContain(outputHas);
  }
}
