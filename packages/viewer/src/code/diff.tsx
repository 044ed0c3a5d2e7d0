import { useMemo } from 'react';
import { Pre } from '../conversation/scrollable.tsx';
import { type Line, tokensByLine } from './patch.ts';
import { Tokens, useHighlight } from './tokens.tsx';

const TAGS = { '+': 'ins', '-': 'del', ' ': 'span', '@': 'span', '\\': 'span' } as const;

/** One file's changed lines, with the words that changed marked. Signs and numbers are drawn by CSS, so a selection copies only code. */
export function Diff({ lines, path, numbered }: { lines: Line[]; path: string; numbered?: boolean }) {
  const language = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase();
  const highlight = useHighlight(Boolean(language));
  const tokens = useMemo(() => tokensByLine(lines, (code) => highlight(language, code)), [lines, highlight, language]);
  return (
    <Pre className="diff" data-numbered={Boolean(numbered)}>
      {[...lines.entries()].map(([place, line]) => {
        const Tag = TAGS[line.sign];
        return (
          (place > 0 || line.sign !== '@') && (
            <Tag key={place} data-sign={line.sign} data-number={numbered ? line.number : undefined}>
              <Tokens tokens={tokens.get(line) ?? [line]} />
              {'\n'}
            </Tag>
          )
        );
      })}
    </Pre>
  );
}
