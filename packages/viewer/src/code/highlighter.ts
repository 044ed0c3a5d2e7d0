// The grammars are larger than the rest of the page, so this module is loaded only when code is first shown.
import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { Token } from './tokens.tsx';

const lowlight = createLowlight(common);

function flatten(nodes: RootContent[], className?: string): Token[] {
  return nodes.flatMap((node) => {
    if (node.type === 'text') return { text: node.value, className };
    if (node.type !== 'element') return [];
    const [own] = node.properties.className as string[];
    return flatten(node.children, own?.startsWith('hljs-') ? own : className);
  });
}

/** Code as tokens, or undefined if the language is unknown. A file's extension will do for a language. */
export const highlight = (language: string, code: string): Token[] | undefined =>
  lowlight.registered(language) ? flatten(lowlight.highlight(language, code).children) : undefined;
