import type { SessionName } from '@turntail/http/client';
import type { Action, TraceEvent } from '@turntail/trace';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { Path } from '../path.tsx';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { Panel } from './panel.tsx';

const ACTIONS: Action[] = ['search', 'read', 'edit', 'exec', 'verify', 'other'];
const [MOST_COLUMNS, MOST_ROWS] = [40, 10];

/** A summary is the call, followed by counts that the panel draws instead. */
const callOf = ({ summary }: TraceEvent) => summary.replace(/ -> \d+ targets, \d+ outside( error)?$/, '');

const clockOf = (event?: TraceEvent) => event?.ts && new Date(event.ts).toLocaleTimeString([], { timeStyle: 'short' });

function Lane({ action, columns }: { action: Action; columns: TraceEvent[][] }) {
  const cells = columns.map((column) => column.filter((event) => event.action === action));
  const calls = cells.flat();
  const failed = calls.filter(({ isError }) => isError).length;
  return (
    <div className="lane" role="img" aria-label={`${action}: ${calls.length}${failed ? `, ${failed} failed` : ''}`}>
      <span>{action}</span>
      {cells.map((own, index) => (
        <i
          key={columns[index]?.[0]?.seq}
          title={own[0] && callOf(own[0])}
          data-mark={own.some(({ isError }) => isError) ? 'error' : own.length > 0}
        />
      ))}
      <b>{calls.length}</b>
    </div>
  );
}

/** A lane for each action, with the calls in their order. A long session shares each column among several. */
function Timeline({ events }: { events: TraceEvent[] }) {
  const size = Math.ceil(events.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(events.length / size) }, (_, at) =>
    events.slice(at * size, (at + 1) * size),
  );
  return (
    <>
      {ACTIONS.map((action) => (
        <Lane key={action} action={action} columns={columns} />
      ))}
      <p className="axis meta">
        <span>{clockOf(events[0])}</span>
        {events.some(({ isError }) => isError) && <span className="legend">failed</span>}
        <span>{clockOf(events.at(-1))}</span>
      </p>
    </>
  );
}

function mostTouched(events: TraceEvent[]): [path: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { path } of events.flatMap(({ targets }) => targets)) counts.set(path, (counts.get(path) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_ROWS);
}

/** What a session did: its actions over time, the files that it touched most, and its errors. It is read again when `version` changes. */
export function ActivityPanel({ session, version }: { session: SessionName; version: unknown }) {
  const { value, error } = useAnswer(
    useCallback((signal) => client.trace(session, { signal }), [session]),
    version,
  );
  const events = value?.events ?? [];
  const [errors, files] = [events.filter(({ isError }) => isError), mostTouched(events)];
  const figures = {
    Turns: value?.stats.userTurns,
    Calls: events.length,
    Edited: value?.stats.edited,
    Errors: errors.length,
  };

  return (
    <Panel title="Activity">
      <Warning text={error} />
      {!value && !error && <p className="note">Reading the session…</p>}
      {value && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className="activity" tabIndex={0} aria-label="Figures">
          <dl>
            {Object.entries(figures).map(([name, figure]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{figure}</dd>
              </div>
            ))}
          </dl>
          <h3>Actions over time</h3>
          {events.length > 0 ? <Timeline events={events} /> : <p className="meta">No tool has been called.</p>}
          {files.length > 0 && <h3>Files most touched</h3>}
          {files.map(([path, count]) => (
            <p className="line" key={path}>
              <Path path={path} />
              <progress aria-hidden value={count} max={files[0]?.[1]} />
              <span className="count">{count}</span>
            </p>
          ))}
          {errors.length > 0 && <h3>Latest errors</h3>}
          {errors.slice(-MOST_ROWS).map((event) => (
            <p className="line bad" key={event.seq}>
              <code className="clip" title={callOf(event)}>
                {callOf(event)}
              </code>
            </p>
          ))}
        </section>
      )}
    </Panel>
  );
}
