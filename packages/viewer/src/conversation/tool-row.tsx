import type { Json, ToolCall } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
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
import { use, useState } from 'react';
import { Path } from '../path.tsx';
import { Link } from '../route.tsx';
import { Change } from './change.tsx';
import { Clipped } from './clipped.tsx';
import { Images } from './images.tsx';
import { Memory } from './memory.ts';
import { Plan } from './plan.tsx';
import { Pre } from './scrollable.tsx';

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
} as const;

/** Strings are shown as they are, since a command or a file is hard to read with JSON's escapes. */
function fieldsOf(input: Json): [name: string, text: string][] {
  const fields = input && typeof input === 'object' && !Array.isArray(input) ? input : { input };
  return Object.entries(fields).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  ]);
}

/** One call, which opens to its input and output. */
export function ToolRow({ call, entry, session }: { call: ToolCall; entry: string; session: SessionName }) {
  const { opened } = use(Memory);
  const [isOpen, setOpen] = useState(opened.has(call.id));
  const Icon = ICONS[call.kind] ?? Wrench;
  const [outcome, OutcomeIcon] = OUTCOMES[call.status] ?? OUTCOMES.unknown;
  const title = call.kind === 'read' || call.kind === 'edit' ? <Path path={call.title} /> : call.title;
  // An edit's input only restates its diffs.
  const fields = call.kind === 'edit' && call.changes?.some(({ diff }) => diff) ? [] : fieldsOf(call.input);
  const toggle = () => {
    if (!opened.delete(call.id)) opened.add(call.id);
    setOpen(!isOpen);
  };

  return (
    <div className="tool" data-status={call.status} data-nested={Boolean(call.parent)}>
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <Icon />
        <b>{call.name}</b>
        <code className="clip">{call.title !== call.name && title}</code>
        <span className="outcome">
          <span>{outcome}</span>
          <OutcomeIcon />
        </span>
      </button>
      {isOpen && (
        <div className="detail">
          {call.plan ? (
            <Plan items={call.plan} />
          ) : (
            fields.map(([name, text]) => (
              <figure key={name}>
                <figcaption>{name}</figcaption>
                <Pre>{text}</Pre>
              </figure>
            ))
          )}
          {call.changes?.map((change, index) => (
            <Change key={index} change={change} />
          ))}
          <Images session={session} entry={entry} tool={call.id} images={call.images} />
          <Clipped session={session} entry={entry} tool={call.id} text={call.output ?? ''} omitted={call.omitted}>
            {(output) =>
              output && (
                <figure>
                  <figcaption>output</figcaption>
                  <Pre>{output}</Pre>
                </figure>
              )
            }
          </Clipped>
        </div>
      )}
      {call.subagent && (
        <Link to={{ session: { ...session, id: call.subagent } }}>
          Open the subagent’s session <ChevronRight />
        </Link>
      )}
    </div>
  );
}
