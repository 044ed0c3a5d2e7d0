import type { ToolCall } from '@turntail/core';
import {
  Ban,
  Bot,
  Check,
  ChevronRight,
  CircleX,
  FileText,
  Globe,
  ListChecks,
  LoaderCircle,
  MessageCircle,
  Minus,
  Pencil,
  Search,
  Square,
  Terminal,
  Wrench,
} from 'lucide-react';
import { useState } from 'react';
import { duration, relativeTo } from '../format.ts';
import { Path } from '../path.tsx';
import { Link } from '../route.tsx';
import { CallDetail } from './call-detail.tsx';
import { LineCounts } from './files-changed.tsx';
import { useList } from './list-context.ts';

const ICONS = {
  read: FileText,
  search: Search,
  edit: Pencil,
  execute: Terminal,
  fetch: Globe,
  question: MessageCircle,
  plan: ListChecks,
  agent: Bot,
  other: Wrench,
};
const OUTCOMES = {
  pending: ['Running', LoaderCircle],
  ok: ['Done', Check],
  error: ['Failed', CircleX],
  denied: ['Denied', Ban],
  interrupted: ['Stopped', Square],
  unknown: ['Ended', Minus],
  abandoned: ['No result', Minus],
} as const;

interface Props {
  call: ToolCall;
  entry: string;
  /** Whether it may still get a result, if it has none. */
  mayRun: boolean;
  /** Words of a hit that lie past the clipping. */
  seek?: RegExp[];
}

/** One call, which opens to its input and output. */
export function ToolRow({ call, entry, mayRun, seek }: Props) {
  const { session, cwd, remembered, keepPlace } = useList();
  const [isOpen, setOpen] = useState(remembered.opened.includes(call.id));
  const Icon = ICONS[call.kind] ?? Wrench;
  const status = call.status === 'pending' && !mayRun ? 'abandoned' : call.status;
  const [outcome, OutcomeIcon] = OUTCOMES[status] ?? OUTCOMES.unknown;
  const title = call.kind === 'read' || call.kind === 'edit' ? <Path path={relativeTo(cwd, call.title)} /> : call.title;
  const toggle = () => {
    remembered.opened = isOpen ? remembered.opened.filter((id) => id !== call.id) : [...remembered.opened, call.id];
    keepPlace();
    setOpen(!isOpen);
  };

  return (
    <div className="tool" data-call={call.id} data-status={status} data-nested={Boolean(call.parent)}>
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <Icon />
        <b>{call.name}</b>
        <code className="clip">{call.title !== call.name && title}</code>
        {call.changes && <LineCounts changes={call.changes} />}
        {call.kind === 'execute' && call.durationMs !== undefined && (
          <span className="meta">{duration(call.durationMs)}</span>
        )}
        <span className="outcome">
          <span data-quiet={status === 'ok' && !call.exitCode && !isOpen}>
            {call.exitCode === undefined ? outcome : `Exit ${call.exitCode}`}
          </span>
          <OutcomeIcon />
        </span>
      </button>
      {isOpen && <CallDetail call={call} entry={entry} seek={seek} />}
      {call.subagent && (
        <Link to={{ session: { ...session, id: call.subagent } }}>
          Open the subagent’s session <ChevronRight />
        </Link>
      )}
    </div>
  );
}
