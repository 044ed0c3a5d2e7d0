import { useMemo } from 'react';
import { Pre } from '../conversation/scrollable.tsx';
import { CopyButton } from '../copy-button.tsx';
import { Tokens, useHighlight } from './tokens.tsx';

interface Props {
  text: string;
  language?: string;
}

/** Code, highlighted if its language is known. */
export function Code({ text, language }: Props) {
  const highlight = useHighlight(Boolean(language));
  const tokens = useMemo(() => highlight(language, text), [highlight, language, text]);
  return (
    <Pre>
      <Tokens tokens={tokens} />
    </Pre>
  );
}

/** A block of code in a reply, with a button that copies it. */
export const CodeBlock = ({ text, language }: Props) => (
  <div className="code">
    <Code text={text} language={language} />
    <CopyButton what="code" text={() => text} />
  </div>
);
