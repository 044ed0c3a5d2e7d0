// Marks a hit's words with a CSS highlight, which reaches across Markdown, colours and diffs without touching their elements.
import { type RefObject, useEffect, useEffectEvent } from 'react';
import { matchesIn } from '../query.ts';
import type { Goal } from './use-place.ts';

const MOST_MARKS = 500;
/** How much shows above what the list opens at. */
const CONTEXT_PX = 160;

/** Where a link leads. */
export interface Target {
  entry: string;
  /** The call to open. */
  call?: string;
  /** The words to mark. The list scrolls to the first. */
  terms: RegExp[];
  /** Those of them that lie past the clipping. */
  hidden: RegExp[];
}

function rangesIn(root: Element, terms: RegExp[]): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length });
    text += node.textContent;
  }
  return matchesIn(text, terms)
    .slice(0, MOST_MARKS)
    .flatMap(({ 0: word, index }) => {
      const first = nodes.findLast(({ start }) => start <= index);
      const last = nodes.findLast(({ start }) => start < index + word.length);
      if (!first || !last) return [];
      const range = new Range();
      range.setStart(first.node, index - first.start);
      range.setEnd(last.node, index + word.length - last.start);
      return range;
    });
}

const partOf = (slot: Element, { call }: Target): Element =>
  (call && slot.querySelector(`[data-call="${CSS.escape(call)}"]`)) || slot;

const wordIn = (slot: Element, target: Target): Range | undefined =>
  rangesIn(partOf(slot, target), (target.hidden.length > 0 ? target.hidden : target.terms).slice(0, 1))[0];

/** Brings the middle of a scrolled output, diff or table to a word in it. */
function scrollInside(word: Range): void {
  const box = word.startContainer.parentElement?.closest('pre, table');
  if (!box) return;
  const [inner, outer] = [word.getBoundingClientRect(), box.getBoundingClientRect()];
  const isBeside = inner.left < outer.left || inner.right > outer.right;
  box.scrollBy(isBeside ? inner.left - outer.left - outer.width / 3 : 0, inner.top - outer.top - outer.height / 2);
}

/** The scroll that shows a target: its word if that is there yet, or else its call or its entry. */
export const goalAt = (target: Target): Goal => ({
  id: target.entry,
  distance(slot, listTop) {
    const word = wordIn(slot, target);
    if (word) scrollInside(word);
    return (word ?? partOf(slot, target)).getBoundingClientRect().top - listTop - CONTEXT_PX;
  },
});

/** Keeps a target's words marked while its entry is mounted. `onFound` is called once, when the first of them appears. */
export function useFound(
  scroller: RefObject<HTMLElement | null>,
  target: Target | undefined,
  onFound: () => void,
): void {
  const found = useEffectEvent(onFound);
  useEffect(() => {
    const element = scroller.current;
    if (!element || !target?.terms.length) return;
    let hasFound = false;
    const mark = (changes?: MutationRecord[]) => {
      const article = element.querySelector('article[aria-current=true]');
      const isTouched = ({ target: node, addedNodes }: MutationRecord) =>
        article?.contains(node) || [...addedNodes].some((added) => added.contains(article));
      if (!article || (changes && !changes.some(isTouched))) return;
      CSS.highlights.set('found', new Highlight(...rangesIn(article, target.terms)));
      if (hasFound || !wordIn(article, target)) return;
      hasFound = true;
      found();
    };
    mark();
    const observer = new MutationObserver(mark);
    observer.observe(element, { subtree: true, childList: true, characterData: true });
    return () => {
      observer.disconnect();
      CSS.highlights.delete('found');
    };
  }, [scroller, target]);
}
