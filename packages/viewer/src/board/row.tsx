import type { Session } from '@turntail/core';
import { ChevronRight, GitBranch } from 'lucide-react';
import { memo, useState } from 'react';
import { keyOf } from '../client.ts';
import { counted, projectOf } from '../format.ts';
import { Link } from '../route.tsx';
import { ProviderTag } from '../sessions/provider.tsx';
import { labelOf, lastLineOf, needsPerson, StateIcon, stateOf } from '../sessions/state.tsx';
import { useNow } from '../use-now.ts';
import { Age } from './age.tsx';
import type { Family } from './groups.ts';

/** More subagents than this are folded, apart from those that are open or active. */
const MOST_UNFOLDED = 2;

const Row = memo(({ session, isCurrent }: { session: Session; isCurrent: boolean }) => {
  const { provider, id, title = id, cwd, git, parent, agent, problem, updatedAt } = session;
  const now = useNow();
  const state = stateOf(session, now);
  return (
    <Link
      to={{ session: { provider, id } }}
      className="row"
      data-key={keyOf(session)}
      data-urgent={needsPerson(session, now)}
      aria-current={isCurrent && 'page'}
    >
      <StateIcon state={problem ? 'failed' : state} />
      <b className="clip" title={title}>
        {title}
      </b>
      <span className="clip last">
        <span className="state" data-state={problem ? 'failed' : state} title={problem}>
          {problem ? 'Unreadable' : state && labelOf(state, session)}
        </span>{' '}
        {lastLineOf(session)}
      </span>
      <span className="where meta">
        <ProviderTag provider={provider} />
        {parent && <span className="clip subagent">{agent ? `${agent} subagent` : 'Subagent'}</span>}
        {cwd && !parent && (
          <span className="clip project" title={cwd}>
            {projectOf(cwd)}
          </span>
        )}
        {git?.branch && !parent && (
          <span className="fact branch">
            <GitBranch role="img" aria-label="Branch" />
            <span className="clip">{git.branch}</span>
          </span>
        )}
      </span>
      <Age time={updatedAt} />
    </Link>
  );
});

/** A session's row, with those of its subagents under it. `current` is the key of the session that is open. */
export function FamilyRows({ family: { session, subagents }, current }: { family: Family; current?: string }) {
  const [isOpen, setOpen] = useState(false);
  const now = useNow();
  const folds = subagents.length > MOST_UNFOLDED;
  const standsOut = (one: Session) =>
    keyOf(one) === current || ['working', 'waiting'].includes(stateOf(one, now) ?? '');
  const shown = folds && !isOpen ? subagents.filter(standsOut) : subagents;
  return (
    <li>
      <Row session={session} isCurrent={keyOf(session) === current} />
      {subagents.length > 0 && (
        <ul className="subagents" aria-label="Subagents">
          {folds && (
            <li>
              <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
                <ChevronRight /> {counted(subagents.length, 'subagent')}
              </button>
            </li>
          )}
          {shown.map((one) => (
            <li key={one.id}>
              <Row session={one} isCurrent={keyOf(one) === current} />
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}
