import type { Latest, Session } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { ChevronLeft, CornerLeftUp, GitBranch, SquareTerminal } from 'lucide-react';
import { useCallback } from 'react';
import { join, quote } from 'shlex';
import { client } from '../client.ts';
import { CopyButton } from '../copy-button.tsx';
import { compact, costText, tokensOf } from '../format.ts';
import { Path } from '../path.tsx';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { useNow } from '../use-now.ts';
import { ProviderTag } from './provider.tsx';
import { labelOf, StateIcon, stateOf } from './state.tsx';

function Context({ context: { used, window } }: { context: NonNullable<Latest['context']> }) {
  return (
    <span className="fact" title={`The last request held ${used.toLocaleString('en')} tokens`}>
      {window && <progress aria-hidden value={used} max={window} />}
      {window ? `${Math.round((100 * used) / window) || '<1'}% of ${compact(window)}` : compact(used)} context
    </span>
  );
}

function Cost({ name, version }: { name: SessionName; version: unknown }) {
  const total = useAnswer(
    useCallback((signal) => client.usage({ session: name, signal }), [name]),
    version,
  ).value?.total;
  if (!total?.requests) return null;
  const [cost, tokens] = [costText(total), `${compact(tokensOf(total.usage))} tokens`];
  const basis = total.estimatedUsd === undefined ? '' : ' Estimated from list prices.';
  return (
    (cost || tokensOf(total.usage) > 0) && (
      <span className="fact cost" title={`${tokens}, with subagents.${basis}`}>
        {cost ?? tokens}
      </span>
    )
  );
}

/** The command is quoted for a POSIX shell, so that no directory or id can add a command of its own. */
function Resume({ name }: { name: SessionName }) {
  const resume = useAnswer(useCallback((signal) => client.resume(name, { signal }), [name])).value?.resume;
  if (!resume) return null;
  const command = `${resume.cwd ? `cd ${quote(resume.cwd)} && ` : ''}${join(resume.argv)}`;
  return (
    <CopyButton
      what="resume command"
      title={`Copy: ${command}`}
      text={() => command}
      Icon={SquareTerminal}
      className="icon labelled"
    >
      <span>Resume</span>
    </CopyButton>
  );
}

interface Props {
  name: SessionName;
  title: string;
  /** Absent until it has been read, and while it cannot be. */
  session?: Session;
  /** Changes when the session does. */
  version: unknown;
}

/** A session's title, state, place, cost and context. */
export function Heading({ name, title, session, version }: Props) {
  const now = useNow();
  const state = session && stateOf(session, now);
  const { parent, cwd, git, latest } = session ?? {};
  return (
    <header className="head top">
      <Link to={{}} className="icon back" aria-label="All sessions">
        <ChevronLeft />
      </Link>
      <h1 className="clip" title={title}>
        {title}
      </h1>
      {session && <Resume name={name} />}
      <div className="facts meta">
        {state && (
          <span className="fact state" data-state={state}>
            <StateIcon state={state} /> {labelOf(state, session)}
          </span>
        )}
        <ProviderTag provider={name.provider} />
        {parent && (
          <Link to={{ session: { ...name, id: parent } }} className="fact">
            <CornerLeftUp /> Parent session
          </Link>
        )}
        {cwd && <Path path={cwd} />}
        {git?.branch && (
          <span className="fact">
            <GitBranch role="img" aria-label="Branch" /> <span className="clip">{git.branch}</span>
          </span>
        )}
        <span className="spending">
          {latest?.model && <span className="fact model">{latest.model}</span>}
          {latest?.context && <Context context={latest.context} />}
          {session && <Cost name={name} version={version} />}
        </span>
      </div>
    </header>
  );
}
