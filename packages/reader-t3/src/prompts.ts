// T3 Code stores a prompt as its composer sends it, with what was selected on screen written out for the model.
import { injectedText, joinBlocks } from '@turntail/core/provider';

/** What the composer adds to a prompt. */
const INJECTED = injectedText([
  { what: 'lines selected in a terminal', releases: '0.0.31', element: 'terminal_context' },
  { what: 'elements picked in the preview', releases: '0.0.31', element: 'element_context' },
  {
    what: 'a stand-in for the text of a prompt that has only attachments',
    releases: '0.0.31 on',
    pattern: /^\[User attached one or more \w+ without additional text\.[^\]]*\]/,
  },
]);

/** The blocks that end a prompt and hold a comment of the person's, on a diff or on the preview. */
const COMMENT_START = /(?:^|\n\n)(?=<review_comment sectionId=|<preview_annotation>\n)/;
const COMMENT_END = /<\/(?:review_comment|preview_annotation)>$/;
const REVIEW_FENCE = /\n(`{3,})\n<\/review_comment>$/;
const ANNOTATION =
  /^(?:.*\n){1,4}?Comment: ([\s\S]*?)\n(?:Targets: |Requested visual changes:|The attached screenshot|<element_context>|<\/preview_annotation>)/;
/** Later builds store a link in the place of each attachment, and show its label. */
const CONTEXT_LINK = /!?\[([^[\]\n]{1,200})\]\(t3-context:\/\/[^()\s]{1,200}\)/g;

/** The text of a prompt, without what the composer added to it. */
export function typedIn(stored: string): string {
  const pieces = COMMENT_END.test(stored) ? stored.split(COMMENT_START) : [stored];
  const typed = pieces.map((piece) => commentIn(piece) ?? INJECTED.remove(piece).replace(CONTEXT_LINK, '$1'));
  return typed.length === 1 ? typed.join('') : joinBlocks(typed);
}

/** The person's comment, if this is one of the blocks that hold one. */
function commentIn(block: string): string | undefined {
  if (block.startsWith('<preview_annotation>\n')) return ANNOTATION.exec(block)?.[1] ?? '';
  const closing = block.startsWith('<review_comment ') ? REVIEW_FENCE.exec(block) : null;
  if (!closing) return undefined;
  // The comment lies between the opening tag and the quoted diff, whose fence is longer than any inside it.
  return block.slice(block.indexOf('\n') + 1, block.lastIndexOf(`\n${closing[1]}`, closing.index - 1));
}
