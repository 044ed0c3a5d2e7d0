import type { FileChange } from '@turntail/core';
import { FileDiff } from 'lucide-react';
import { counted, duration, relativeTo } from '../format.ts';
import { Path } from '../path.tsx';
import type { TurnEnd } from '../reading/use-turn-ends.ts';
import { Link } from '../route.tsx';
import { useList } from './list-context.ts';

const OPS = { add: 'New', update: undefined, delete: 'Deleted', move: 'Moved' };

/** The lines that some changes add and remove, where the store says. */
export function LineCounts({ changes }: { changes: FileChange[] }) {
  const sum = (field: 'added' | 'removed') => changes.reduce((lines, change) => lines + (change[field] ?? 0), 0);
  const [added, removed] = [sum('added'), sum('removed')];
  return (
    added + removed > 0 && (
      <span className="counts">
        {added > 0 && <span className="good">+{added}</span>} {removed > 0 && <span className="bad">−{removed}</span>}
      </span>
    )
  );
}

/** A file, and what happened to it. */
export function FileLine({ change }: { change: FileChange }) {
  const { cwd } = useList();
  return (
    <>
      <Path path={[change.path, change.to].flatMap((path) => (path ? relativeTo(cwd, path) : [])).join(' → ')} />
      {OPS[change.op] && <span className="op">{OPS[change.op]}</span>}
      <LineCounts changes={[change]} />
    </>
  );
}

/** What a turn changed, under its last entry. A file leads to its last diff. */
export function FilesChanged({ turn: { files = [], omitted, startedAt, endedAt }, calls }: TurnEnd) {
  const { session } = useList();
  const ms = startedAt && endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : 0;
  return (
    <div className="files">
      <p className="line">
        <FileDiff />
        <b>
          {omitted?.includes('files') && 'More than '}
          {counted(files.length, 'file')} changed
        </b>
        {ms >= 1000 && <span className="meta">{duration(ms)}</span>}
      </p>
      <ul>
        {files.map((change) => {
          const call = calls.get(change.to ?? change.path) ?? calls.get(change.path);
          const line = <FileLine change={change} />;
          return (
            <li key={`${change.op} ${change.path}`}>
              {call ? (
                <Link to={{ session, ...call }} className="line">
                  {line}
                </Link>
              ) : (
                <span className="line">{line}</span>
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
