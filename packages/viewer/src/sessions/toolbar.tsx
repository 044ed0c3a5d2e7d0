import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Activity, Download, List, Search } from 'lucide-react';
import { Link } from '../route.tsx';

const PANELS = [
  ['turns', 'Turns', List],
  ['activity', 'Activity', Activity],
  ['search', 'Search', Search],
  ['export', 'Export', Download],
] as const;

/** What can be open beside a session. */
export type PanelName = (typeof PANELS)[number][0];

interface Props {
  session: SessionName;
  view?: View;
  panel?: PanelName;
  setPanel(panel?: PanelName): void;
}

/** The choice of view, and a button for each panel. */
export const Toolbar = ({ session, view, panel, setPanel }: Props) => (
  <div className="toolbar">
    <nav className="segments" aria-label="View">
      <Link to={{ session, view: 'conversation' }} aria-current={Boolean(view)}>
        Conversation
      </Link>
      <Link to={{ session }} aria-current={!view}>
        Full history
      </Link>
    </nav>
    {PANELS.map(([name, label, Icon]) => (
      <button
        key={name}
        type="button"
        className="icon"
        aria-label={label}
        title={label}
        aria-expanded={panel === name}
        onClick={({ currentTarget }) => {
          // Safari does not focus a button that is clicked, and a panel gives the focus back to where it was.
          currentTarget.focus();
          setPanel(panel === name ? undefined : name);
        }}
      >
        <Icon />
        <span>{label}</span>
      </button>
    ))}
  </div>
);
