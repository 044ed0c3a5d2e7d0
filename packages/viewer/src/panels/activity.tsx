import type { SessionName } from '@turntail/http/client';
import type { Action, TraceEvent } from '@turntail/trace';
import { type ReactNode, useCallback, useState } from 'react';
import { client } from '../client.ts';
import { Figures } from '../figures.tsx';
import { moment } from '../format.ts';
import { Path } from '../path.tsx';
import { type Destination, Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { Panel } from './panel.tsx';

const ACTIONS: Action[] = ['search', 'read', 'edit', 'exec', 'verify', 'other'];
/** With more columns, a cell would be too small for a finger. */
const MOST_COLUMNS = 10;
const ROWS_AT_FIRST = 8;

/** An event, and where its call is. */
type Call = TraceEvent & { to: Destination };

/** A call's command, or its tool and its file. A summary starts with the one or the tool, and ends in counts. */
function nameOf({ summary, tool, targets, outside }: Call): string {
  const verb = summary.replace(/ -> \d+ targets, \d+ outside( error)?$/, '');
  const path = (targets[0] ?? outside?.[0])?.path;
  return verb === tool && path ? `${tool} ${path}` : verb;
}

function Lane({ action, columns }: { action: Action; columns: Call[][] }) {
  const cells = columns.map((column) => column.filter((call) => call.action === action));
  return (
    <div className="lane">
      <span>{action}</span>
      {cells.map((own, index) => {
        const call = own.find(({ isError }) => isError) ?? own[0];
        const key = columns[index]?.[0]?.seq;
        if (!call) return <i key={key} />;
        const name = `${nameOf(call)}${call.isError ? ', failed' : ''}${own.length > 1 ? `, and ${own.length - 1} more` : ''}`;
        return <Link key={key} to={call.to} title={name} aria-label={name} data-mark={call.isError ? 'error' : 'ok'} />;
      })}
      <b>{cells.flat().length}</b>
    </div>
  );
}

/** A lane for each action, with the calls in their order. A long session shares each column among several. */
function Timeline({ calls }: { calls: Call[] }) {
  const size = Math.ceil(calls.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(calls.length / size) }, (_, at) =>
    calls.slice(at * size, (at + 1) * size),
  );
  const timeOf = (call?: Call) => call?.ts && moment(call.ts);
  return (
    <>
      {ACTIONS.map((action) => (
        <Lane key={action} action={action} columns={columns} />
      ))}
      <p className="axis meta">
        <span>{timeOf(calls[0])}</span>
        {calls.some(({ isError }) => isError) && <span className="legend">failed</span>}
        <span>{timeOf(calls.at(-1))}</span>
      </p>
    </>
  );
}

/** The calls that edited or read each file, most first. A path outside the project has no touch, so its call's action says. */
function callsByFile(calls: Call[], touch: 'edit' | 'read'): Map<string, Call[]> {
  const files = new Map<string, Call[]>();
  for (const call of calls.filter(({ isError }) => !isError)) {
    const outside = (call.action === touch && call.outside) || [];
    for (const { path } of [...call.targets.filter((target) => target.touch === touch), ...outside]) {
      files.set(path, [...(files.get(path) ?? []), call]);
    }
  }
  return new Map([...files].sort((a, b) => b[1].length - a[1].length));
}

function Listing({ title, children: rows }: { title: string; children: ReactNode[] }) {
  const [isWhole, setWhole] = useState(false);
  if (rows.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul aria-label={title}>{isWhole ? rows : rows.slice(0, ROWS_AT_FIRST)}</ul>
      {rows.length > ROWS_AT_FIRST && (
        <button type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show all ${rows.length}`}
        </button>
      )}
    </>
  );
}

const fileRows = (files: [string, Call[]][]) =>
  files.map(([path, calls]) => (
    <li key={path}>
      <Link to={calls.at(-1)?.to ?? {}} className="line">
        <Path path={path} /> <span className="meta">×{calls.length}</span>
      </Link>
    </li>
  ));

/** What a session did: its actions over time, its files and its errors. It is read again when `version` changes. */
export function ActivityPanel({ session, version }: { session: SessionName; version: unknown }) {
  const { value, error, retry } = useAnswer(
    useCallback((signal) => client.trace(session, { calls: true, signal }), [session]),
    version,
  );
  const calls = (value?.events ?? []).map((event): Call => {
    const { entry, call } = value?.calls?.[event.seq] ?? {};
    return { ...event, to: { session, at: entry, call } };
  });
  const errors = calls.filter(({ isError }) => isError);
  const edited = callsByFile(calls, 'edit');
  const onlyRead = [...callsByFile(calls, 'read')].filter(([path]) => !edited.has(path));
  const figures = { Turns: value?.stats.userTurns, Calls: calls.length, Edited: edited.size, Errors: errors.length };

  return (
    <Panel title="Activity">
      <Warning text={error} onRetry={retry} />
      {!value && !error && <p className="note">Reading the session…</p>}
      {value && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className="activity" tabIndex={0} aria-label="Figures">
          <Figures figures={figures} />
          <h3>Actions over time</h3>
          {calls.length > 0 ? <Timeline calls={calls} /> : <p className="meta">No tool has been called.</p>}
          <Listing title="Files edited">{fileRows([...edited])}</Listing>
          <Listing title="Files read">{fileRows(onlyRead)}</Listing>
          <Listing title="Errors">
            {errors.toReversed().map((call) => (
              <li key={call.seq}>
                <Link to={call.to} className="line bad" title={nameOf(call)}>
                  <code className="clip">{nameOf(call)}</code>
                </Link>
              </li>
            ))}
          </Listing>
        </section>
      )}
    </Panel>
  );
}
