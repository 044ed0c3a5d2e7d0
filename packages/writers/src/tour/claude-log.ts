// A Claude Code transcript with what a script cannot say: titles, branches, plans, questions, failures and subagents.
import { join } from 'node:path';
import type { WriterContext } from '@turntail/testing/script';

/** What a call gave back. */
export interface Result {
  output: string;
  failed?: boolean;
  /** What Claude Code stores beside the output. */
  details?: object;
}

/** What a session is about. */
export interface About {
  title: string;
  branch: string;
  model?: string;
  /** For a subagent: its id, its kind and its parent's id. */
  subagent?: { id: string; kind: string; parent: string };
}

/** Starts a transcript. Each response is billed for a context that grows as a real one does. */
export function claudeLog({ home, cwd, disk, uuid, now }: WriterContext, about: About) {
  const { title, branch: gitBranch, model = 'claude-sonnet-4-6', subagent } = about;
  const sessionId = subagent?.parent ?? uuid();
  const folder = join(home, '.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
  const stem = subagent ? join(folder, sessionId, 'subagents', `agent-${subagent.id}`) : join(folder, sessionId);
  const write = (record: object) => disk.append(`${stem}.jsonl`, `${JSON.stringify({ ...record, sessionId })}\n`);
  let leaf: string | null = null;
  let context = 38_000;

  function chain(type: string, fields: object): void {
    const parentUuid = leaf;
    leaf = uuid();
    const where = { cwd, gitBranch, isSidechain: Boolean(subagent), agentId: subagent?.id };
    write({ parentUuid, type, ...fields, ...where, uuid: leaf, timestamp: now(), version: '2.1.358' });
  }

  function respond(content: object[], stop_reason: string): void {
    const output_tokens = 400 + JSON.stringify(content).length;
    const usage = {
      input_tokens: 9,
      cache_read_input_tokens: context,
      cache_creation_input_tokens: 6200,
      output_tokens,
    };
    context += 6200;
    chain('assistant', { message: { id: `msg_${uuid()}`, role: 'assistant', model, content, stop_reason, usage } });
  }

  /** Makes a call, and gives the function that ends it. */
  function start(name: string, input: object, text?: string) {
    const id = `toolu_${uuid().replaceAll('-', '')}`;
    respond([...(text ? [{ type: 'text', text }] : []), { type: 'tool_use', id, name, input }], 'tool_use');
    return ({ output, failed, details }: Result): void => {
      const content = [{ type: 'tool_result', tool_use_id: id, content: output, is_error: failed }];
      chain('user', { message: { role: 'user', content }, toolUseResult: details });
    };
  }

  if (subagent) disk.append(`${stem}.meta.json`, JSON.stringify({ agentType: subagent.kind, description: title }));
  return {
    id: sessionId,
    start,
    prompt(text: string): void {
      const isFirst = leaf === null;
      chain('user', { message: { role: 'user', content: text } });
      if (isFirst && !subagent) write({ type: 'ai-title', aiTitle: title });
    },
    reply: (text: string): void => respond([{ type: 'text', text }], 'end_turn'),
    read: (path: string, output: string, text?: string): void =>
      start('Read', { file_path: `${cwd}/${path}` }, text)({ output }),
    run(command: string, output: string, { exitCode = 0, text }: { exitCode?: number; text?: string } = {}): void {
      start(
        'Bash',
        { command },
        text,
      )(exitCode ? { output: `Exit code ${exitCode}\n${output}`, failed: true } : { output });
    },
    /** `hunk` is the lines of a patch, which starts at the line `at`. */
    edit(path: string, at: number, hunk: string, text?: string): void {
      const [filePath, lines] = [`${cwd}/${path}`, hunk.split('\n')];
      const side = (other: string) => lines.filter((line) => !line.startsWith(other)).map((line) => line.slice(1));
      const [before, after] = [side('+'), side('-')];
      const structuredPatch = [{ oldStart: at, oldLines: before.length, newStart: at, newLines: after.length, lines }];
      const input = { file_path: filePath, old_string: before.join('\n'), new_string: after.join('\n') };
      start(
        'Edit',
        input,
        text,
      )({ output: `The file ${filePath} has been updated.`, details: { filePath, structuredPatch } });
    },
    /** Sets the plan, with so many of its steps done. */
    plan(steps: string[], done: number): void {
      const statusOf = (index: number) => (index < done ? 'completed' : index === done ? 'in_progress' : 'pending');
      const todos = steps.map((content, index) => ({ content, activeForm: content, status: statusOf(index) }));
      start('TodoWrite', { todos })({ output: 'Todos have been modified successfully.' });
    },
    hitRateLimit(): void {
      const message = {
        id: uuid(),
        role: 'assistant',
        model: '<synthetic>',
        content: [{ type: 'text', text: 'API Error' }],
      };
      chain('assistant', { message, isApiErrorMessage: true, apiErrorStatus: 429, error: 'rate_limit' });
    },
  };
}

/** A transcript that is being written. */
export type ClaudeLog = ReturnType<typeof claudeLog>;
