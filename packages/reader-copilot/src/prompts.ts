import { type DraftImage, inlineImage } from '@turntail/core/provider';
import type { Older } from './branch.ts';
import { injected } from './injected.ts';
import type { Binary, EventOf } from './records.ts';

/**
 * What the person typed, or undefined if the message is the agent's own. Copilot gives those a `source`. In a subagent's
 * conversation, what another agent sends it is the prompt.
 */
export function typedIn({ agentId, data }: EventOf<'user.message'>): string | undefined {
  const { content, source = 'user', isAutopilotContinuation, attachments = [] } = data;
  const isSent = source === 'user' || (agentId !== undefined && source.startsWith('agent-'));
  const text = isSent && !isAutopilotContinuation ? injected.remove(content) : undefined;
  return text || (text === '' && attachments.length > 0) ? text : undefined;
}

/** The images among a prompt's attachments or in a result. Their bytes may lie in an event shortly before. */
export async function imagesIn(binaries: readonly Binary[], older: Older): Promise<DraftImage[]> {
  const images: DraftImage[] = [];
  for (const { mimeType, data, assetId, byteLength } of binaries) {
    if (!mimeType?.startsWith('image/')) continue;
    const base64 = data || (assetId && (await assetOf(assetId, older)));
    if (base64) images.push(inlineImage(mimeType, base64));
    else if (byteLength !== undefined) images.push({ mediaType: mimeType, bytes: byteLength });
  }
  return images;
}

async function assetOf(id: string, older: Older): Promise<string | undefined> {
  for await (const { record } of older()) {
    if (record.type === 'session.binary_asset' && record.data.assetId === id) return record.data.data;
  }
  return undefined;
}
