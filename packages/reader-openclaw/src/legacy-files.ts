// Before 2026.7, a session is one of Pi's files. Only `sessions.json` has titles, and says which files are subagents.
import { basename, dirname, join } from 'node:path';
import { ancestors, type JsonlFormat, type Sidecars } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { loose, reading, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { meaningOf, partsOf } from './entries.ts';
import { agent, agentsUnder } from './locate.ts';
import { decode, type Event, link } from './records.ts';
import { requestsOf } from './spend.ts';

/** A session's file, or one that `/new` has set aside. A trajectory, a checkpoint or a backup has more dots. */
const SESSION_FILE = /^([^.]+?)(?:-topic-[^.]+)?\.jsonl(\.reset\.[^/]+)?$/;
/** The index has about 12 KB for each key. */
const INDEX_BYTES = 64 * 1024 * 1024;

const Index = z.record(
  z.string(),
  loose(z.object({ sessionId: z.string(), label: text, displayName: text, spawnedBy: text, status: text })),
);
type Indexed = NonNullable<z.infer<typeof Index>[string]> & { key: string; parent?: string };

/** A record, with what it says if it is a prompt. */
type Line = Event & { prompt?: string };

interface Facts {
  header: Pick<Event, 'cwd' | 'timestamp' | 'parentSession'>;
  hasMessages: boolean;
  prompt: string;
  /** The ids of the session's subagents, by key. */
  subagents: Record<string, string>;
  hasRunningSubagent: boolean;
}

const indexBeside = (path: string): string => join(dirname(path), 'sessions.json');
const idAt = (path: string): string | undefined => SESSION_FILE.exec(basename(path))?.[1];

/** The index's rows, by session id. */
function indexOf({ path, shared, read }: Sidecars): Map<string | undefined, Indexed> {
  const file = indexBeside(path);
  return shared(file, () => {
    const rows = read(file, reading(Index), { maxBytes: INDEX_BYTES }) ?? {};
    const indexed = Object.entries(rows).flatMap(([key, row]) => {
      const spawner = key.includes(':subagent:') ? row?.spawnedBy : undefined;
      return row ? { ...row, key, parent: spawner && (rows[spawner]?.sessionId ?? spawner) } : [];
    });
    return new Map(indexed.map((row) => [row.sessionId, row]));
  });
}

function decodeLine(value: object, scan: Scan): Line | undefined {
  const record = decode(value, scan);
  if (record?.message?.role !== 'user') return record;
  return {
    ...record,
    // Worked out only for the first prompts of a file.
    get prompt() {
      const [part] = meaningOf({ record, start: 0, end: 0 }, quietScan(scan));
      return part?.role === 'user' && /^[^/]/.test(part.text) ? part.text : undefined;
    },
  };
}

/** How the older files are found and read. */
export const legacyFiles: JsonlFormat<Line, Facts> = {
  ...agent,
  locate: (root, _query, folders) =>
    agentsUnder(root, folders).flatMap((each) => {
      const folder = join(each, 'sessions');
      return folders(folder).flatMap(({ name }) => (SESSION_FILE.test(name) ? join(folder, name) : []));
    }),
  identify: (path) => ({ id: idAt(path) }),
  sidecars: (path) => [indexBeside(path)],
  decode: decodeLine,
  timeOf: ({ type, timestamp }) => (type === 'message' || type === 'compaction' ? timestamp : undefined),
  summary: {
    add(facts, { record }) {
      const { type, cwd, timestamp, parentSession, message } = record;
      if (type === 'session') facts.header ??= { cwd, timestamp, parentSession };
      facts.hasMessages ||= message !== undefined;
      facts.prompt ??= record.prompt;
    },
    enough: (facts) => facts.prompt !== undefined,
  },
  describe({ header, hasMessages, prompt }, sidecars) {
    if (!header && !hasMessages) return undefined;
    const row = indexOf(sidecars).get(idAt(sidecars.path));
    return {
      cwd: header?.cwd,
      createdAt: header?.timestamp,
      title: row?.label || row?.displayName || prompt,
      parent: row?.parent,
      forkedFrom: header?.parentSession && idAt(header.parentSession.replaceAll('\\', '/')),
      archived: !sidecars.path.endsWith('.jsonl'),
      unlisted: !hasMessages,
    };
  },
  async related({ sidecars }) {
    const own = [...indexOf(sidecars).values()].filter(({ parent }) => parent && parent === idAt(sidecars.path));
    const subagents = Object.fromEntries(own.map(({ key, sessionId }) => [key, sessionId]));
    return { facts: { subagents, hasRunningSubagent: own.some(({ status }) => status === 'running') } };
  },
  async launch({ parent, sidecars, open }, scan) {
    const key = indexOf(sidecars).get(idAt(sidecars.path))?.key;
    const stored = await open(join(dirname(sidecars.path), `${basename(parent)}.jsonl`));
    for await (const { record: value, start, end } of stored.backward(scan, {}, key)) {
      const record = decode(value, scan);
      const [part] =
        key && record?.message?.details?.childSessionKey === key ? meaningOf({ record, start, end }, scan) : [];
      if (part?.role === 'result') return { parentCall: part.call };
    }
    return undefined;
  },
  parts(journal, scan, from, selected, _settings, related) {
    const { subagents, hasRunningSubagent = false } = related?.facts ?? {};
    const idOf = (key: string) => (subagents && Object.hasOwn(subagents, key) ? subagents[key] : undefined);
    return partsOf(
      ancestors(journal, { link, selected }, scan, from),
      { idOf, isRunning: !from && hasRunningSubagent },
      scan,
    );
  },
  async *spend(file, scan) {
    for await (const value of file.records({ markers: ['"usage"'] })) {
      const event = decode(value, scan);
      if (event) yield* requestsOf(event);
    }
  },
};
