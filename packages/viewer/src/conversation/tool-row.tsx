import type { Json, ToolCall } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Bot, FileText, Globe, ListChecks, MessageCircle, Pencil, Search, Terminal, Wrench } from 'lucide-react';
import { use, useState } from 'react';
import { Link } from '../route.tsx';
import { Memory } from './memory.ts';
import { Omitted } from './omitted.tsx';
import { Plan } from './plan.tsx';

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
  pending: 'Running',
  ok: 'Done',
  error: 'Failed',
  denied: 'Denied',
  interrupted: 'Stopped',
  unknown: 'Ended',
};

/** Strings are shown as they are, since a command or a file is hard to read with JSON's escapes. */
function fieldsOf(input: Json): [name: string, text: string][] {
  const fields = input && typeof input === 'object' && !Array.isArray(input) ? input : { input };
  return Object.entries(fields).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  ]);
}

/** One call, which opens to its input and output. */
export function ToolRow({ call, session }: { call: ToolCall; session: SessionName }) {
  const { opened } = use(Memory);
  const [isOpen, setOpen] = useState(opened.has(call.id));
  const Icon = ICONS[call.kind] ?? Wrench;
  const toggle = () => {
    if (!opened.delete(call.id)) opened.add(call.id);
    setOpen(!isOpen);
  };

  return (
    <div className="tool" data-status={call.status} data-nested={Boolean(call.parent)}>
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <Icon />
        <b>{call.name}</b>
        <code className="clip">{call.title !== call.name && call.title}</code>
        <span className="outcome">{OUTCOMES[call.status]}</span>
      </button>
      {isOpen && (
        <div className="detail">
          {call.plan ? (
            <Plan items={call.plan} />
          ) : (
            fieldsOf(call.input).map(([name, text]) => (
              <figure key={name}>
                <figcaption>{name}</figcaption>
                <pre>{text}</pre>
              </figure>
            ))
          )}
          {call.output && (
            <figure>
              <figcaption>output</figcaption>
              <pre>{call.output}</pre>
            </figure>
          )}
          <Omitted parts={call.omitted} />
        </div>
      )}
      {call.subagent && <Link to={{ session: { ...session, id: call.subagent } }}>Open the subagent’s session</Link>}
    </div>
  );
}
