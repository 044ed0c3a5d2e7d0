import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { storeDatabase } from './store-database.ts';

const SCHEMA = ['ItemTable', 'cursorDiskKV'].map(
  (name) => `TABLE ${name} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`,
);

/** Past this many bubbles, the chat's own value is saved only now and then, so that a long chat is quick to write. */
const ALWAYS_SAVED = 2000;

/** Writes a chat as other readers report that Cursor 3 does. */
export const cursorEditorWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const [id, createdAt] = [uuid(), now().getTime()];
  const { commit, close } = storeDatabase(disk, join(home, '.config/Cursor/User/globalStorage/state.vscdb'), SCHEMA);
  const calls = new Map<string, { bubbleId: string; fields: object; tool: object }>();
  const prompts: number[] = [];
  /** The headers as they are on disk. */
  const headers: object[] = [];
  let [length, changes] = [0, 0];

  function save(bubbleId: string, fields: { type?: number }, status: string, at?: number): void {
    const bubble = JSON.stringify({
      bubbleId,
      cursorRules: [HIDDEN],
      tokenCount: { inputTokens: 0, outputTokens: 0 },
      ...fields,
    });
    const change = ++changes;
    commit((run) => {
      if (change === 1) run("INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', ?)", HIDDEN);
      run('INSERT INTO cursorDiskKV VALUES (?, ?)', `bubbleId:${id}:${bubbleId}`, bubble);
      if (at !== undefined) headers.splice(at, Infinity, { bubbleId, type: fields.type });
      if (change < changes && (headers.length > ALWAYS_SAVED || changes - change > ALWAYS_SAVED / 10)) return;
      const workspaceIdentifier = { id: 'e828acfc', uri: { fsPath: cwd } };
      const chat = {
        composerId: id,
        name: 'A chat',
        createdAt,
        status,
        text: HIDDEN,
        workspaceIdentifier,
        fullConversationHeadersOnly: headers,
      };
      run('INSERT INTO cursorDiskKV VALUES (?, ?)', `composerData:${id}`, JSON.stringify(chat));
    });
  }

  function add(content: object, status = 'generating') {
    const [bubbleId, fields] = [uuid(), { type: 2, createdAt: now(), ...content }];
    save(bubbleId, fields, status, length++);
    return { bubbleId, fields };
  }

  const think = () => add({ capabilityType: 30, thinking: { text: HIDDEN } });

  function start(toolCallId: string, name: string, input: object): void {
    const tool = {
      toolCallId,
      name,
      status: 'loading',
      rawArgs: JSON.stringify(input),
      additionalData: { diff: HIDDEN },
    };
    calls.set(toolCallId, { ...add({ capabilityType: 15, toolFormerData: tool }), tool });
  }

  function finish(call: string, result: object): void {
    const { bubbleId = '', fields, tool } = calls.get(call) ?? {};
    calls.delete(call);
    const ended = {
      type: 2,
      ...fields,
      toolFormerData: { ...tool, status: 'completed', result: JSON.stringify(result) },
    };
    save(bubbleId, ended, 'generating');
  }

  return {
    id,
    marksTurns: true,
    close,
    prompt(text) {
      prompts.push(length);
      add({ type: 1, text, richText: HIDDEN });
    },
    reply(text) {
      think();
      add({ text }, 'completed');
    },
    call(scripted, text) {
      think();
      if (text) add({ text });
      for (const { id: call, command } of scripted) start(call, 'run_terminal_command_v2', { command });
    },
    result: (call, output, failed) => finish(call, { output, exitCode: Number(failed) }),
    edit(call, { path, before, after }) {
      think();
      start(call, 'search_replace', { file_path: path, old_string: before, new_string: after });
      finish(call, {});
    },
    undo(turns) {
      length = prompts.splice(-turns)[0] ?? 0;
    },
  };
};
