// biome-ignore-all lint/suspicious/noControlCharactersInRegex: a terminal's codes are made of them
import Anser from 'anser';
import { useMemo } from 'react';
import { type Token, Tokens } from './tokens.tsx';

/** The codes that Anser leaves in: titles and links, character sets, a saved cursor, and a code that clipping has cut short. */
const OTHER_CODES = /\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)?|\x1b\[[\d;?]*$|\x1b[()][\dA-Z]|\x1b[78=>cM]|\x1b$/g;

/** Only the six hues are kept, in the page's own shades. Greys and backgrounds could vanish against the page. */
function tokensOf(text: string): Token[] {
  if (!text.includes('\x1b')) return [{ text }];
  return Anser.ansiToJson(text.replace(OTHER_CODES, ''), { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }) => {
      const hue = /red|green|yellow|blue|magenta|cyan/.exec(fg ?? '')?.[0];
      const classes = [hue, ...(decorations ?? []).filter((name) => name === 'bold' || name === 'dim')];
      return { text: content, className: classes.flatMap((name) => (name ? `ansi-${name}` : [])).join(' ') };
    },
  );
}

/** A text without its terminal codes. */
export const withoutCodes = (text: string): string =>
  tokensOf(text)
    .map((token) => token.text)
    .join('');

/** Text that may come from a terminal, with its colour codes as colours. */
export function TerminalText({ text }: { text: string }) {
  const tokens = useMemo(() => tokensOf(text), [text]);
  return <Tokens tokens={tokens} />;
}
