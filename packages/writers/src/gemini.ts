import { createHash } from 'node:crypto';
import { join, win32 } from 'node:path';
import { type CreateWriter, HIDDEN, type ScriptedEdit, type WriterContext } from '@turntail/testing/script';
import { saveInPlace } from './document.ts';

const TOKENS = { input: 412, output: 45, cached: 400, thoughts: 11, tool: 0, total: 468 };
const CONTEXT = `<session_context>\nThis is the Gemini CLI. ${HIDDEN}\n</session_context>`;
const UNTOUCHED = 'one\ntwo\nthree\nfour\n';

interface Call {
  id: string;
  name: string;
  args: object;
  status: string;
}

interface Message {
  id: string;
  timestamp: Date;
  type: string;
  content: unknown;
  toolCalls?: Call[];
}

/** A file around a scripted edit. Its first line is too far from the edit to be in any diff. */
export const fileAround = (lines: string): string => `${HIDDEN}\n${UNTOUCHED}${lines}\n${UNTOUCHED}`;

/** Makes a session's project folder, and gives its header and the path of its file without the extension. */
function startSession({ home, cwd, disk, uuid, now }: WriterContext) {
  const [sessionId, startTime] = [uuid(), now().toISOString()];
  const slug = win32
    .basename(cwd)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  const project = join(home, '.gemini', 'tmp', slug);
  const projectHash = createHash('sha256').update(cwd).digest('hex');
  return {
    header: { sessionId, projectHash, startTime, lastUpdated: startTime, kind: 'main' },
    stem: join(project, 'chats', `session-${startTime.slice(0, 16).replace(':', '-')}-${sessionId.slice(0, 8)}`),
    markProject: () => disk.replace(join(project, '.project_root'), cwd),
  };
}

const shellCall = ({ id, command }: { id: string; command: string }): Call => ({
  id,
  name: 'run_shell_command',
  args: { command },
  status: 'scheduled',
});

const editCall = (id: string, { path, before, after }: ScriptedEdit): Call => ({
  id,
  name: 'replace',
  args: { file_path: path, old_string: before, new_string: after },
  status: 'scheduled',
});

const responseTo = ({ id, name }: Call, output: string) => ({ functionResponse: { id, name, response: { output } } });

function finish(call: Call, output: string, resultDisplay: unknown): Call {
  return Object.assign(call, {
    status: 'success',
    result: [responseTo(call, output)],
    resultDisplay,
    description: HIDDEN,
  });
}

const finishEdit = (call: Call, { before, after }: ScriptedEdit): Call =>
  finish(call, 'Successfully modified file.', { originalContent: fileAround(before), newContent: fileAround(after) });

const thinking = { thoughts: [{ subject: HIDDEN, description: HIDDEN }], tokens: TOKENS, model: 'gemini-2.5-pro' };

/** Writes a session as Gemini CLI 0.72 does: a log in which a response is written again as its calls go on. */
export const geminiWriter: CreateWriter = (context) => {
  const { disk, uuid, now } = context;
  const { header, stem, markProject } = startSession(context);
  const write = (record: object) => disk.append(`${stem}.jsonl`, `${JSON.stringify(record)}\n`);
  const stamp = () => write({ $set: { lastUpdated: now() } });
  /** The ids of the messages that the model would be sent, and the prompts among them. */
  let history: string[] = [];
  let prompts: { id: string; content: unknown }[] = [];
  let response: Message | undefined;
  let results: object[] = [];
  let isStarted = false;

  function put(type: string, content: unknown, more = {}): Message {
    const message = { id: uuid(), timestamp: now(), type, content, ...more };
    write(message);
    history.push(message.id);
    return message;
  }

  function add(type: string, content: unknown, more = {}): Message {
    const message = put(type, content, more);
    stamp();
    return message;
  }

  function respond(toolCalls: Call[]): void {
    response = { ...add('gemini', '', thinking), toolCalls };
    write(response);
  }

  /** Results are written when all of a response's calls have ended. */
  function settle(): void {
    if (response?.toolCalls?.some(({ status }) => status === 'scheduled')) return;
    write(response ?? {});
    add('user', results);
    results = [];
  }

  return {
    id: header.sessionId,
    prompt(text) {
      if (!isStarted) {
        markProject();
        write(header);
        add('user', [{ text: CONTEXT }]);
      }
      isStarted = true;
      const { id, content } = add('user', [{ text }, { text: `<hook_context>${HIDDEN}</hook_context>` }]);
      prompts.push({ id, content });
    },
    reply: (text) => void add('gemini', text, thinking),
    call: (calls) => respond(calls.map(shellCall)),
    result(id, output, failed) {
      const call = response?.toolCalls?.find((each) => each.id === id);
      if (!call) return;
      const lines = `Output: ${output}\n${failed ? 'Exit Code: 1\n' : ''}Process Group PGID: 100`;
      finish(call, `<untrusted_context>\n${lines}\n</untrusted_context>`, [[{ text: HIDDEN }]]);
      results.push(responseTo(call, lines));
      settle();
    },
    edit(id, edit) {
      const call = editCall(id, edit);
      respond([call]);
      results.push(responseTo(finishEdit(call, edit), 'Successfully modified file.'));
      settle();
    },
    undo(turns) {
      const [target] = prompts.splice(-turns);
      history.splice(history.indexOf(target?.id ?? ''));
      write({ $rewindTo: target?.id });
      write({ $patch: { updates: [{ id: history.at(-1), content: [{ text: HIDDEN, thought: true }] }] } });
      stamp();
    },
    compact() {
      const [removeIds, kept] = [history, prompts.at(-1)];
      [history, prompts] = [[], []];
      write({ $set: { sessionId: header.sessionId } });
      put('user', [{ text: HIDDEN }]);
      put('gemini', [{ text: 'Got it. Thanks for the additional context!' }]);
      put('user', kept?.content);
      put('gemini', [{ text: HIDDEN }]);
      write({ $patch: { removeIds } });
      stamp();
      add('info', '');
    },
  };
};

/** Writes a session as Gemini CLI 0.38 does: one document, emptied and written whole at each change. */
export const geminiDocumentWriter: CreateWriter = (context) => {
  const { disk, uuid, now } = context;
  const { header, stem, markProject } = startSession(context);
  const path = `${stem}.json`;
  const messages: Message[] = [];

  const save = () => saveInPlace(disk, path, { ...header, lastUpdated: now(), messages });

  function add(type: string, content: unknown, more = {}): void {
    if (messages.length === 0) markProject();
    messages.push({ id: uuid(), timestamp: now(), type, content, ...more });
    save();
  }

  return {
    id: header.sessionId,
    prompt: (text) => add('user', [{ text }]),
    reply: (text) => add('gemini', text, thinking),
    call: (calls) => add('gemini', '', { ...thinking, toolCalls: calls.map(shellCall) }),
    result(id, output, failed) {
      const call = messages.at(-1)?.toolCalls?.find((each) => each.id === id);
      const ending = `Error: (none)\nExit Code: ${Number(failed)}\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 100`;
      if (call) finish(call, `Command: ${HIDDEN}\nDirectory: (root)\nOutput: ${output}\n${ending}`, output);
      save();
    },
    edit: (id, edit) => add('gemini', '', { ...thinking, toolCalls: [finishEdit(editCall(id, edit), edit)] }),
    undo(turns) {
      const target = messages.filter(({ type }) => type === 'user').at(-turns);
      if (target) messages.splice(messages.indexOf(target));
      save();
    },
  };
};
