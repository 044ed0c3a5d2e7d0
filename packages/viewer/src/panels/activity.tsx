import type { SessionName } from '@turntail/http/client';
import type { Action, TraceEvent } from '@turntail/trace';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { useAnswer } from '../use-answer.ts';
import { Panel } from './panel.tsx';

const ACTIONS: Action[] = ['search', 'read', 'edit', 'exec', 'verify', 'other'];
const [MOST_COLUMNS, MOST_ROWS] = [40, 10];

/** A summary is the call, followed by counts that the panel draws instead. */
const callOf = ({ summary }: TraceEvent) => summary.replace(/ -> \d+ targets, \d+ outside( error)?$/, '');

/** A lane for each action, with the calls in their order. A long session shares each column among several. */
function Timeline({ events }: { events: TraceEvent[] }) {
  const size = Math.ceil(events.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(events.length / size) }, (_, at) =>
    events.slice(at * size, (at + 1) * size),
  );
  return ACTIONS.map((action) => (
    <div className="lane" key={action}>
      <span>{action}</span>
      {columns.map((column) => {
        const own = column.filter((event) => event.action === action);
        return (
          <i
            key={column[0]?.seq}
            title={own[0] && callOf(own[0])}
            data-mark={own.some(({ isError }) => isError) ? 'error' : own.length > 0}
          />
        );
      })}
      <b>{events.filter((event) => event.action === action).length}</b>
    </div>
  ));
}

function mostTouched(events: TraceEvent[]): [path: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { path } of events.flatMap(({ targets }) => targets)) counts.set(path, (counts.get(path) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_ROWS);
}

/** What a session did: its actions over time, the files that it touched most, and its errors. */
export function ActivityPanel({ session, onClose }: { session: SessionName; onClose(): void }) {
  const { value, error } = useAnswer(useCallback((signal) => client.trace(session, { signal }), [session]));
  const events = value?.events ?? [];
  const [errors, files] = [events.filter(({ isError }) => isError), mostTouched(events)];
  const figures = {
    Turns: value?.stats.userTurns,
    Calls: events.length,
    Edited: value?.stats.edited,
    Errors: errors.length,
  };

  return (
    <Panel title="Activity" onClose={onClose}>
      {!value ? (
        <p className="note" role="status">
          {error ?? 'Reading the session…'}
        </p>
      ) : (
        <div className="activity">
          <dl>
            {Object.entries(figures).map(([name, figure]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{figure}</dd>
              </div>
            ))}
          </dl>
          <h3>Actions over time</h3>
          <Timeline events={events} />
          {files.length > 0 && <h3>Files most touched</h3>}
          {files.map(([path, count]) => (
            <p className="line" key={path}>
              <code className="clip">{path}</code>
              <progress aria-hidden value={count} max={files[0]?.[1]} />
              {count}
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
        </div>
      )}
    </Panel>
  );
}
