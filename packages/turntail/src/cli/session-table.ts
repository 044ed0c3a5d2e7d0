// Sessions laid out for a terminal: one line each where that fits, and otherwise two.
import { sep } from 'node:path';
import type { Session } from '@turntail/core';
import { type SessionNode, sessionTree } from '@turntail/feed/client';
import { columnWidths, pad, truncate, widthOf } from './columns.ts';
import { type Status, statusOf, statusText, titleOf } from './session-summary.ts';
import { type Paint, plainLine, type Terminal } from './terminal.ts';

const GAP = '  ';
const SHORTEST_ID = 13;
/** The most that a directory, a branch or a model takes. */
const FACT_COLUMNS = 28;
/** With less room than this for the titles, each session takes two lines. */
const TITLE_COLUMNS = 32;

const COLOURS: Partial<Record<Status, 'green' | 'yellow' | 'red'>> = {
  working: 'green',
  waiting: 'yellow',
  failed: 'red',
};

/** A session's cells. The first four are coloured, and the others are plain, since they may yet be cut. */
interface Row {
  status: string;
  age: string;
  provider: string;
  id: string;
  title: string;
  facts: [directory: string, branch: string, model: string];
  /** What a session that is under way last did or asked. */
  lastLine?: string;
}

/**
 * The lines of each session, cut to the terminal but for its status and id. Subagents follow their parent, and a directory
 * under `home` starts with `~`.
 */
export function sessionLines(listed: readonly Session[], home: string, { paint, width }: Terminal): string[][] {
  const sessions = sessionTree(listed).flatMap(withSubagents);
  const ids = shortIds(sessions.map(({ id }) => plainLine(id)));
  const rows = sessions.map((session, index) => rowOf(session, ids[index] ?? '', home, paint));

  const wide = aligned(
    rows.map(({ status, age, provider, id, facts }) => [
      ...[status, age, provider, id],
      ...cutFacts(facts, FACT_COLUMNS).map((fact) => fact && paint.dim(fact)),
    ]),
  );
  const isWide = widthOf(wide[0] ?? '') + TITLE_COLUMNS <= width;
  const narrow = aligned(rows.map(({ status, age }) => [status, age]));
  const indent = widthOf(narrow[0] ?? '');

  return rows.map((row, index) => {
    const lead = (isWide ? wide : narrow)[index] ?? '';
    const lines = [lead + truncate(row.title, width - widthOf(lead))];
    if (row.lastLine) lines.push(pad('', indent) + paint.dim(truncate(row.lastLine, width - indent)));
    if (!isWide) lines.push(factsLine(row, width, paint));
    return lines.map((line) => line.trimEnd());
  });
}

const withSubagents = ({ session, subagents }: SessionNode): Session[] => [
  session,
  ...subagents.flatMap(withSubagents),
];

function rowOf(session: Session, id: string, home: string, paint: Paint): Row {
  const { cwd = '', git, latest, parent, agent } = session;
  const status = statusOf(session);
  const directory = `${cwd}${sep}`.startsWith(home + sep) ? `~${cwd.slice(home.length)}` : cwd;
  const mark = parent === undefined ? '' : `↳ ${plainLine(agent ?? 'subagent')}: `;
  return {
    status: paint[COLOURS[status] ?? 'dim'](statusText(session)),
    age: paint.dim(ageOf(session.updatedAt)),
    provider: paint.cyan(session.provider),
    id: paint.dim(id),
    title: mark + titleOf(session),
    facts: [plainLine(directory), plainLine(git?.branch ?? ''), plainLine(latest?.model ?? '')],
    lastLine: status === 'working' || status === 'waiting' ? plainLine(latest?.text ?? '') : undefined,
  };
}

/** Each row's cells, padded to their columns and followed by a gap. A column that is empty in every row is left out. */
function aligned(rows: string[][]): string[] {
  const widths = columnWidths(rows);
  return rows.map((row) => row.map((cell, column) => (widths[column] ? pad(cell, widths[column]) + GAP : '')).join(''));
}

/** The end of a directory says most about it. */
const cutFacts = ([directory, branch, model]: Row['facts'], columns: number): string[] => [
  truncate(directory, columns, 'start'),
  truncate(branch, columns),
  truncate(model, columns),
];

/** A session's second line. The id stays whole, so that `show` accepts it, and the longest facts give way. */
function factsLine({ provider, id, facts }: Row, width: number, paint: Paint): string {
  const lead = GAP + provider + GAP + id + GAP;
  const cutTo = (columns: number) => cutFacts(facts, columns).filter(Boolean).join(GAP);
  let columns = FACT_COLUMNS;
  while (columns > 0 && widthOf(lead + cutTo(columns)) > width) columns--;
  return lead + paint.dim(cutTo(columns));
}

/**
 * The start of each id, long enough to tell it from the others. Ids that are made from the time share their first
 * characters. Some subagents' ids start with their parent's, and `show` takes such a prefix for the parent.
 */
function shortIds(ids: string[]): string[] {
  const groups = new Map<string, string[]>();
  const groupOf = (id: string) => groups.get(id.slice(0, SHORTEST_ID)) ?? [];
  for (const id of ids) groups.set(id.slice(0, SHORTEST_ID), [...groupOf(id), id]);
  return ids.map((id) => {
    const rivals = groupOf(id).filter((other) => !other.startsWith(id));
    let length = SHORTEST_ID;
    while (rivals.some((other) => other.startsWith(id.slice(0, length)))) length++;
    return id.slice(0, length);
  });
}

function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return minutes < 30 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))}d ago` : time.slice(0, 10);
}
