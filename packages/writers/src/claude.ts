import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

/** The whole file as it was, and a patch in which each tab that starts a line has become two spaces. */
function storedPatch(before: string, after: string) {
  const context = '\tfirst();\n\tsecond();\n\tthird();';
  const signed = (sign: string, text: string) =>
    text.split('\n').map((line) => sign + line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length)));
  const [same, removed, added] = [signed(' ', context), signed('-', before), signed('+', after)];
  const [oldLines, newLines] = [same.length + removed.length, same.length + added.length];
  return {
    originalFile: `${HIDDEN}\n${context}\n${before}\n`,
    structuredPatch: [{ oldStart: 2, oldLines, newStart: 2, newLines, lines: [...same, ...removed, ...added] }],
  };
}

/** Writes a session as Claude Code 2.1 does: a record for each block, with hidden links and side records between. */
export const claudeWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const path = join(home, '.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`);
  const promptParents: (string | null)[] = [];
  const callRecords = new Map<string, string>();
  let leaf: string | null = null;

  const side = (record: object): void => disk.append(path, `${JSON.stringify({ ...record, sessionId: id })}\n`);

  function chain(record: object, parentUuid = leaf): string {
    leaf = uuid();
    side({ parentUuid, isSidechain: false, ...record, uuid: leaf, timestamp: now(), cwd, version: '2.1.358' });
    return leaf;
  }

  function respond(blocks: object[], stopReason: string): string[] {
    const usage = { input_tokens: 12, cache_creation_input_tokens: 3, cache_read_input_tokens: 400, output_tokens: 56 };
    const message = {
      model: 'claude-sonnet-4-6',
      id: `msg_${uuid()}`,
      role: 'assistant',
      stop_reason: stopReason,
      usage,
    };
    side({ type: 'api-request-blob', message: { role: 'user', content: HIDDEN } });
    chain({
      message: { ...message, content: [{ type: 'thinking', thinking: HIDDEN, signature: HIDDEN }] },
      type: 'assistant',
    });
    return blocks.map((block) => chain({ message: { ...message, content: [block] }, type: 'assistant' }));
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      promptParents.push(leaf);
      side({ type: 'queue-operation', operation: 'enqueue', content: text });
      chain({
        type: 'user',
        message: { role: 'user', content: text },
        origin: { kind: 'human' },
        promptSource: 'typed',
      });
      chain({ attachment: { type: 'instructions', content: HIDDEN }, type: 'attachment' });
    },
    reply(text) {
      respond([{ type: 'text', text }], 'end_turn');
      chain({ type: 'system', subtype: 'turn_duration', durationMs: 900 });
    },
    call(calls, text) {
      const blocks = calls.map((call) => ({
        type: 'tool_use',
        id: call.id,
        name: 'Bash',
        input: { command: call.command },
      }));
      const said = text === undefined ? [] : [{ type: 'text', text }];
      for (const [index, record] of respond([...said, ...blocks], 'tool_use')
        .slice(said.length)
        .entries())
        callRecords.set(calls[index]?.id ?? '', record);
    },
    result(call, output, failed) {
      const content = [{ tool_use_id: call, type: 'tool_result', content: output, is_error: failed }];
      // A result hangs on its own call's record, so parallel calls fork the tree.
      chain(
        { type: 'user', message: { role: 'user', content }, toolUseResult: { stdout: output } },
        callRecords.get(call),
      );
      callRecords.delete(call);
      side({ type: 'api-request-blob', message: { role: 'user', content } });
    },
    edit(call, { path, before, after }) {
      const file = `${cwd}/${path}`;
      const input = { file_path: file, old_string: before, new_string: after, replace_all: false };
      respond([{ type: 'tool_use', id: call, name: 'Edit', input }], 'tool_use');
      const content = [{ tool_use_id: call, type: 'tool_result', content: `The file ${file} has been updated.` }];
      const toolUseResult = { filePath: file, oldString: before, newString: after, ...storedPatch(before, after) };
      chain({ type: 'user', message: { role: 'user', content }, toolUseResult });
    },
    undo(turns) {
      leaf = promptParents.splice(-turns)[0] ?? null;
    },
    compact() {
      chain(
        {
          logicalParentUuid: leaf,
          type: 'system',
          subtype: 'compact_boundary',
          compactMetadata: { trigger: 'manual' },
        },
        null,
      );
      chain({ type: 'user', message: { role: 'user', content: HIDDEN }, isCompactSummary: true });
    },
  };
};
