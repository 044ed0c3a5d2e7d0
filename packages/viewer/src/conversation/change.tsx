import type { FileChange } from '@turntail/core';
import { Omitted } from './omitted.tsx';
import { Pre } from './scrollable.tsx';

const TAGS: Record<string, 'ins' | 'del'> = { '+': 'ins', '-': 'del' };

/** What a call did to one file. */
export function Change({ change: { op, path, to, diff = '', omitted } }: { change: FileChange }) {
  const lines = [...diff.matchAll(/[^\n]*\n/g)].map(({ 0: line, index }) => {
    const Tag = TAGS[line.charAt(0)];
    return Tag ? <Tag key={index}>{line}</Tag> : line;
  });
  return (
    <>
      <figure>
        <figcaption>{op}</figcaption>
        <Pre>
          {to ? `${path} → ${to}\n` : `${path}\n`}
          {lines}
        </Pre>
      </figure>
      <Omitted parts={omitted} />
    </>
  );
}
