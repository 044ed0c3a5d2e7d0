import type { CreateWriter } from '@turntail/testing/script';
import { claudeWriter } from './claude.ts';

/** Writes a session as Qoder 1.1 does: Claude Code's chain, with zeros for usage and a leaf after each batch. */
export const qoderWriter: CreateWriter = (context) =>
  claudeWriter({
    ...context,
    disk: {
      ...context.disk,
      append(path, data) {
        const { type, uuid, ...rest } = JSON.parse(String(data));
        if (!uuid) return;
        if (rest.message?.usage) rest.message.usage = { input_tokens: 0, output_tokens: 0, credits: 0.4 };
        const leaf = { type: 'active-leaf', sessionId: rest.sessionId, leafUuid: uuid, explicit: false };
        const batch = [{ type, uuid, ...rest, promptSource: undefined, version: '1.1.52' }, leaf];
        const lines = batch.map((record) => `${JSON.stringify(record)}\n`).join('');
        context.disk.append(context.home + path.slice(context.home.length).replace('.claude', '.qoder'), lines);
      },
    },
  });
