import { createHash } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

const MARKER = '{"type":"turn_ended","status":"success"}\n';

/** Writes a session as Cursor's command line is reported to: each line after a marker takes that marker's place. */
export const cursorWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const slug = cwd.replace(/[^a-z0-9]+/gi, '-').replace(/^-|-$/g, '');
  const path = join(home, '.cursor', 'projects', slug, 'agent-transcripts', id, `${id}.jsonl`);
  const meta = join(home, '.cursor', 'chats', createHash('md5').update(cwd).digest('hex'), id, 'meta.json');
  let size = 0;
  let isMarked = false;

  function append(role: string, content: object[]): void {
    const line = `${JSON.stringify({ role, message: { content } })}\n`;
    const markerStart = size;
    if (isMarked) disk.run(() => truncateSync(path, markerStart));
    disk.append(path, line);
    size += Buffer.byteLength(line);
    isMarked = false;
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      if (size === 0) disk.replace(meta, JSON.stringify({ schemaVersion: 1, createdAtMs: now().getTime(), cwd }));
      const context = `<manually_attached_skills>\n${HIDDEN}\n</manually_attached_skills>`;
      append('user', [{ type: 'text', text: `${context}\n<user_query>\n${text}\n</user_query>` }]);
    },
    reply(text) {
      append('assistant', [{ type: 'text', text: `${text}\n\n[REDACTED]` }]);
      disk.append(path, MARKER);
      isMarked = true;
    },
    call(calls, text) {
      const uses = calls.map(({ command }) => ({ type: 'tool_use', name: 'Shell', input: { command } }));
      append('assistant', text ? [{ type: 'text', text }, ...uses] : uses);
    },
    result() {},
    edit(_id, { path, before, after }) {
      const input = { path: `${cwd}/${path}`, old_string: before, new_string: after };
      append('assistant', [{ type: 'tool_use', name: 'StrReplace', input }]);
    },
  };
};
