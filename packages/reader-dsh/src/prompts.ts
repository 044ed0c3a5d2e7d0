import { joinBlocks } from '@turntail/core/provider';
import type { Content, DshRecord } from './records.ts';

/** The text of some content, and what else it holds. A reasoning block has a `text` too, so the type decides. */
export function readContent(content: Content): { text: string; omitted?: ('image' | 'attachment')[] } {
  const has = (type: string) => content.some((block) => block?.type === type);
  const omitted = [...(has('image') ? ['image' as const] : []), ...(has('file') ? ['attachment' as const] : [])];
  return {
    text: joinBlocks(content.flatMap((block) => (block?.type === 'text' ? [block.text] : []))),
    omitted: omitted.length > 0 ? omitted : undefined,
  };
}

/** What a person sent. Instructions, skills and notices are user messages too, from other sources. */
export function promptOf(record: DshRecord): ({ id: string } & ReturnType<typeof readContent>) | undefined {
  if (record.type !== 'user/message' && record.type !== 'steering/message') return undefined;
  const { id = `@${record.seq}`, source, content } = 'message' in record.data ? record.data.message : record.data;
  return source.kind === 'user' ? { id, ...readContent(content) } : undefined;
}
