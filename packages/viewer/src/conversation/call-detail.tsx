import type { FileChange, Json, ToolCall } from '@turntail/core';
import { useMemo } from 'react';
import { Code } from '../code/code.tsx';
import { Diff } from '../code/diff.tsx';
import { parsePatch } from '../code/patch.ts';
import { TerminalText } from '../code/terminal-text.tsx';
import { Clipped } from './clipped.tsx';
import { FileLine } from './files-changed.tsx';
import { Images } from './images.tsx';
import { useInnerScroll } from './list-context.ts';
import { Omitted } from './omitted.tsx';
import { Plan } from './plan.tsx';
import { Pre } from './scrollable.tsx';

/** Strings are shown as they are, since a command or a file is hard to read with JSON's escapes. */
function Fields({ call, whole }: { call: ToolCall; whole: string }) {
  const input: Json = useMemo(() => (whole ? JSON.parse(whole) : call.input), [whole, call.input]);
  const fields = input && typeof input === 'object' && !Array.isArray(input) ? input : { input };
  return Object.entries(fields).map(([name, value]) => (
    <figure key={name}>
      <figcaption>{name}</figcaption>
      {typeof value === 'string' ? (
        <Code text={value} language={call.kind === 'execute' && /^(command|cmd)$/.test(name) ? 'bash' : undefined} />
      ) : (
        <Code text={JSON.stringify(value, null, 2)} language="json" />
      )}
    </figure>
  ));
}

/** `whole` is all the changes as one patch, in their order. */
function Changes({ changes, title, whole }: { changes: FileChange[]; title: string; whole: string }) {
  const files = useMemo(
    () => (whole ? parsePatch(whole) : changes.map(({ diff = '' }) => parsePatch(diff).flat())),
    [changes, whole],
  );
  return [...changes.entries()].map(([place, change]) => {
    const lines = files[place] ?? [];
    // The call's own row has said it all.
    const isNamed = changes.length === 1 && change.op === 'update' && title !== '' && change.path.endsWith(title);
    return (
      <div className="change" key={place}>
        {!isNamed && (
          <p className="line">
            <FileLine change={change} />
          </p>
        )}
        {lines.length > 0 && <Diff lines={lines} path={change.to ?? change.path} numbered={change.numbered} />}
      </div>
    );
  });
}

/** What a command or a tool printed. */
export const Output = ({ text }: { text: string }) =>
  text && (
    <figure>
      <figcaption>output</figcaption>
      <Pre>
        <TerminalText text={text} />
      </Pre>
    </figure>
  );

/** What an open call shows: its input or its diffs, and its result. */
export function CallDetail({ call, entry, seek }: { call: ToolCall; entry: string; seek?: RegExp[] }) {
  const { changes = [], omitted = [] } = call;
  const part = { entry, tool: call.id, seek };
  // An edit's input only restates its diffs.
  const showsInput = !call.plan && !(call.kind === 'edit' && changes.some((change) => change.diff || change.omitted));
  return (
    <div className="detail" {...useInnerScroll(`${entry} ${call.id}`)}>
      {call.plan && <Plan items={call.plan} />}
      {showsInput && (
        <Clipped {...part} part="input" isClipped={omitted.includes('input')}>
          {(whole) => <Fields call={call} whole={whole} />}
        </Clipped>
      )}
      <Clipped {...part} part="diff" isClipped={changes.some((change) => change.omitted)}>
        {(whole) => <Changes changes={changes} title={call.title} whole={whole} />}
      </Clipped>
      <Images entry={entry} tool={call.id} images={call.images} />
      <Clipped {...part} part="output" start={call.output ?? ''} isClipped={omitted.includes('output')}>
        {(text) => <Output text={text} />}
      </Clipped>
      <Omitted parts={omitted.filter((name) => name !== 'input' && name !== 'output')} />
    </div>
  );
}
