import { useEffect, useState } from 'react';

/** Highlighting runs on the page's one thread, so longer code stays plain. */
const MOST_CHARACTERS = 50_000;

/** A run of text in one style. */
export interface Token {
  text: string;
  className?: string;
  /** Set on the words in which a line of a diff differs from its counterpart. */
  isChanged?: boolean;
}

/** Tokens as elements. Their text stays text. */
export const Tokens = ({ tokens }: { tokens: Token[] }) =>
  [...tokens.entries()].map(([place, { text, className, isChanged }]) => {
    const Tag = isChanged ? 'mark' : 'span';
    return className || isChanged ? (
      <Tag key={place} className={className}>
        {text}
      </Tag>
    ) : (
      text
    );
  });

let loaded: typeof import('./highlighter.ts') | undefined;

/** Splits code into tokens. */
export type Highlight = (language: string | undefined, code: string) => Token[];

const plain: Highlight = (_, text) => [{ text }];
const coloured: Highlight = (language, code) =>
  (language && code.length <= MOST_CHARACTERS && loaded?.highlight(language, code)) || plain(language, code);

/** The highlighter, which leaves code plain until it has been loaded, and for good if it cannot be. */
export function useHighlight(isNeeded: boolean): Highlight {
  const [isReady, setReady] = useState(Boolean(loaded));
  useEffect(() => {
    if (isReady || !isNeeded) return;
    import('./highlighter.ts').then(
      (module) => {
        loaded = module;
        setReady(true);
      },
      () => undefined,
    );
  }, [isReady, isNeeded]);
  return isReady ? coloured : plain;
}
