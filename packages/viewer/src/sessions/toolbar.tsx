import type { Conversation, Status } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { Activity, Download, List, Search } from 'lucide-react';
import { closePanel, Link, openPanel, useRoute } from '../route.tsx';

const PANELS = [
  ['turns', 'Turns', List],
  ['activity', 'Activity', Activity],
  ['search', 'Search', Search],
  ['export', 'Export', Download],
] as const;

const CONNECTIONS: Record<Status, string> = {
  live: 'Live from the agent',
  recorded: 'Following the transcript',
  incomplete: 'Live, joined in mid-reply',
  synchronizing: 'Connecting…',
  paused: 'Paused',
  disconnected: 'Disconnected',
};

/** The choice of view, how current the entries are, and a button for each panel. */
export function Toolbar({ session, held }: { session: SessionName; held: Conversation }) {
  const { view, panel } = useRoute();
  const connection = `${CONNECTIONS[held.status]}${held.branch === 'unverified' ? ' · branch unverified' : ''}`;
  return (
    <div className="toolbar">
      <nav className="segments" aria-label="View">
        <Link to={{ session, view: 'conversation' }} aria-current={Boolean(view)}>
          Conversation
        </Link>
        <Link to={{ session }} aria-current={!view}>
          Full history
        </Link>
      </nav>
      <span role="status" className="connection" title={connection} data-state={held.status} data-branch={held.branch}>
        <span>{connection}</span>
      </span>
      {PANELS.map(([name, label, Icon]) => (
        <button
          key={name}
          type="button"
          className="icon labelled"
          aria-label={label}
          title={label}
          aria-expanded={panel === name}
          onClick={({ currentTarget }) => {
            // Safari does not focus a button that is clicked, and a panel gives the focus back to where it was.
            currentTarget.focus();
            if (panel === name) closePanel();
            else openPanel(name);
          }}
        >
          <Icon />
          <span>{label}</span>
        </button>
      ))}
    </div>
  );
}
