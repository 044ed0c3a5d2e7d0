import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

/** Writes a task as Cline's extension 3.x does in VS Code. Each row is saved by a rename of the whole array. */
export const clineTaskWriter: CreateWriter = ({ home, cwd, disk, now }) => {
  const id = String(now().getTime());
  const base = join(home, '.config', 'Code', 'User', 'globalStorage', 'saoudrizwan.claude-dev');
  const rows: object[] = [];
  const prompts: number[] = [];
  const commands = new Map<string, { command: string; row: object }>();
  /** What the next request will report. */
  let results: string[] = [];

  const save = () => disk.replace(join(base, 'tasks', id, 'ui_messages.json'), JSON.stringify(rows));
  const rowOf = (say: string, text: string) => ({ ts: now().getTime(), type: 'say', say, text });

  function say(kind: string, text: string): object {
    const row = rowOf(kind, text);
    rows.push(row);
    save();
    return row;
  }

  function list(): void {
    const path = join(base, 'state', 'taskHistory.json');
    const others = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : [];
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      JSON.stringify([...others, { id, ts: Number(id), task: 'A task', cwdOnTaskInitialization: cwd }]),
    );
  }

  let isRequested = false;
  /** Cline sends a request as soon as it has all the results, and fills in the counts later. */
  function request(): void {
    const text = [...results, `<environment_details>${HIDDEN}</environment_details>`].join('\n\n');
    if (!isRequested)
      say('api_req_started', JSON.stringify({ request: text, tokensIn: 12, tokensOut: 56, cacheReads: 400 }));
    isRequested = true;
    results = [];
  }

  function respond(): void {
    request();
    isRequested = false;
    say('reasoning', HIDDEN);
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      if (rows.length === 0) disk.run(list);
      results = commands.size > 0 ? ['[TASK RESUMPTION] The task was interrupted.'] : [];
      commands.clear();
      isRequested = false;
      prompts.push(rows.length);
      say(rows.length === 0 ? 'task' : 'user_feedback', text);
    },
    reply(text) {
      respond();
      say('completion_result', `${text}HAS_CHANGES`);
    },
    call(calls, text) {
      respond();
      if (text) say('text', text);
      for (const { id, command } of calls) commands.set(id, { command, row: say('command', `${command}REQ_APP`) });
    },
    result(call, output, failed) {
      const { command, row = {} } = commands.get(call) ?? {};
      commands.delete(call);
      rows.splice(rows.indexOf(row) + 1, 0, rowOf('command_output', output));
      save();
      const outcome = failed ? 'Command failed with exit code 1.' : 'Command executed successfully (exit code 0).';
      results.push(`[execute_command for '${command}'] Result:\n${outcome}\nOutput:\n${HIDDEN}`);
      if (commands.size === 0) request();
    },
    edit(_call, { path, before, after }) {
      respond();
      const content = `------- SEARCH\n${before}\n=======\n${after}\n+++++++ REPLACE`;
      say('tool', JSON.stringify({ tool: 'editedExistingFile', path, content }));
      results.push(`[replace_in_file for '${path}'] Result:\nThe content was successfully saved.\n${HIDDEN}`);
      request();
    },
    undo(turns) {
      rows.length = prompts.splice(-turns)[0] ?? 0;
    },
    compact() {
      respond();
      say('tool', JSON.stringify({ tool: 'summarizeTask', content: HIDDEN }));
    },
  };
};
