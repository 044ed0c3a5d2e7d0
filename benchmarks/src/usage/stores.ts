// Stores of a gigabyte and more, for adding up. The property tests' writers are too slow for that, and leave out most of
// the fields that lie around a response's counts. These records have the fields of Claude Code 2.1 and Codex 0.177, around the
// same texts as the other suites use.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Action } from '@turntail/testing/script';
import { turnMaker } from '@turntail/writers/real-mix';
import { createFiller } from '@turntail/writers/real-mix/filler';
import type { Usage } from 'turntail';

const START = Date.UTC(2026, 0, 5);
const SESSIONS_PER_DAY = 30;
const POOLED_TURNS = 200;
const NEXT_RESPONSES = 6;

/** A text as JSON, with about as many `g`s as English has. The filler has none, which makes a marker with one too easy to find. */
const asJson = (text: string): string => JSON.stringify(text.replaceAll('tax', 'tag').replaceAll('total', 'thing'));
/** A header's instructions. Like Codex's, they have line breaks, some quotes, and typographic apostrophes, which slow decoding. */
const INSTRUCTIONS = asJson(
  createFiller(7, 0).line([20_000, 20_000]).replaceAll(' and ', ' don’t\n').replaceAll(' the c', ' "c'),
);

/** The agents that ccusage reads too, and that have a generator here. */
export type Agent = keyof typeof FORMATS;

/** One session in the making. Texts are given as JSON, so that those which recur are escaped only once. */
interface Session {
  id: string;
  cwd: string;
  /** A new id. */
  uuid(): string;
  /** A later time than the last. */
  now(): string;
}

/** The lines of one agent's session. */
interface Format {
  path: string;
  header: string;
  prompt(text: string): string;
  /** A response that runs a command, with its output. */
  step(command: string, output: string, usage: Required<Usage>): string;
}

function claude({ id, cwd, uuid, now }: Session): Format {
  let leaf = 'null';
  function chained(before: string, type: string): string {
    const parent = leaf;
    leaf = `"${uuid()}"`;
    return `{"parentUuid":${parent},"isSidechain":false,${before},"type":"${type}","uuid":${leaf},"timestamp":"${now()}","userType":"external","entrypoint":"cli","cwd":"${cwd}","sessionId":"${id}","version":"2.1.358","gitBranch":"main"}\n`;
  }
  const blob = (message: string) =>
    `{"type":"api-request-blob","hash":"${uuid()}","message":${message},"sessionId":"${id}"}\n`;

  return {
    path: join('.claude', 'projects', cwd.replaceAll('/', '-'), `${id}.jsonl`),
    header: '',
    prompt: (text) => chained(`"message":{"role":"user","content":${text}}`, 'user'),
    step(command, output, { input, output: written, cacheRead, cacheWrite }) {
      const [response, call] = [uuid(), `toolu_${uuid()}`];
      const usage = `{"input_tokens":${input},"cache_creation_input_tokens":${cacheWrite},"cache_read_input_tokens":${cacheRead},"output_tokens":${written},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":${cacheWrite}},"iterations":[]}`;
      const block = (content: string, index: number) =>
        chained(
          `"message":{"id":"msg_${response}","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[${content}],"stop_reason":"tool_use","stop_sequence":null,"usage":${usage}},"apiBlockIndex":${index},"requestId":"req_${response}"`,
          'assistant',
        );
      const result = `{"role":"user","content":[{"tool_use_id":"${call}","type":"tool_result","content":${output}}]}`;
      return [
        `{"type":"api-request","id":"${response}","timestamp":"${now()}","params":{"model":"claude-sonnet-4-5","max_tokens":32000},"sessionId":"${id}"}\n`,
        block(`{"type":"thinking","thinking":${command},"signature":"${call.repeat(12)}"}`, 0),
        block(`{"type":"tool_use","id":"${call}","name":"Bash","input":{"command":${command}}}`, 1),
        chained(`"message":${result},"toolUseResult":{"stdout":${output},"stderr":"","interrupted":false}`, 'user'),
        blob(result),
      ].join('');
    },
  };
}

function codex({ id, cwd, uuid, now }: Session): Format {
  const createdAt = now();
  const total = { input: 0, output: 0, cacheRead: 0 };
  let [ordinal, turn] = [0, ''];
  const line = (type: string, payload: string) =>
    `{"timestamp":"${now()}","ordinal":${ordinal++},"type":"${type}","payload":{${payload}}}\n`;
  const item = (fields: string) =>
    line('event_msg', `"type":"item_completed","thread_id":"${id}","turn_id":"${turn}","item":{${fields}}`);
  const counts = ({ input, output, cacheRead }: typeof total) =>
    `{"input_tokens":${input + cacheRead},"cached_input_tokens":${cacheRead},"cache_write_input_tokens":0,"output_tokens":${output},"reasoning_output_tokens":0,"total_tokens":${input + cacheRead + output}}`;
  const name = `rollout-${createdAt.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;

  return {
    path: join('.codex', 'sessions', ...createdAt.slice(0, 10).split('-'), name),
    header: line(
      'session_meta',
      `"id":"${id}","timestamp":"${createdAt}","cwd":"${cwd}","cli_version":"0.177.0","source":"cli","base_instructions":{"text":${INSTRUCTIONS}}`,
    ),
    prompt(text) {
      turn = uuid();
      return [
        line('event_msg', `"type":"task_started","turn_id":"${turn}"`),
        line('turn_context', `"turn_id":"${turn}","cwd":"${cwd}","approval_policy":"on-request","model":"gpt-5-codex"`),
        line('response_item', `"type":"message","role":"user","content":[{"type":"input_text","text":${text}}]`),
        item(`"type":"UserMessage","content":[{"type":"text","text":${text}}]`),
      ].join('');
    },
    step(command, output, usage) {
      for (const field of ['input', 'output', 'cacheRead'] as const) total[field] += usage[field];
      const [call, last, running] = [`call_${uuid()}`, counts(usage), counts(total)];
      return [
        line('response_item', `"type":"reasoning","summary":[],"encrypted_content":"${call.repeat(30)}"`),
        line(
          'response_item',
          `"type":"function_call","name":"exec_command","arguments":${command},"call_id":"${call}"`,
        ),
        line(
          'token_usage_record',
          `"thread_id":"${id}","turn_id":"${turn}","response_id":"resp_${uuid()}","model":"gpt-5-codex","usage":${last},"turn_token_usage":${running},"thread_token_usage":${running}`,
        ),
        item(`"type":"CommandExecution","id":"${call}","command":[${command}],"aggregated_output":${output}`),
        line('response_item', `"type":"function_call_output","call_id":"${call}","output":${output}`),
        line(
          'event_msg',
          `"type":"token_count","info":{"total_token_usage":${running},"last_token_usage":${last},"model_context_window":258400}`,
        ),
      ].join('');
    },
  };
}

const FORMATS = { claude, codex };

/** A store on disk. */
export interface Store {
  /** The tokens that were written to it. */
  usage: Required<Usage>;
  /** The lines of a few more responses for its last session, which are not written yet. */
  next: { path: string; responses: string[] };
}

/** Writes this many sessions, each of about this size. */
export function writeStore(agent: Agent, home: string, sessions: number, bytes: number): Store {
  const { random } = createFiller(7, 0);
  const upTo = (most: number) => 1 + Math.floor(random() * most);
  const turns = Array.from({ length: POOLED_TURNS }, turnMaker(agent, 7, false)).map(textsOf);
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const nextUsage = () => ({
    input: upTo(900),
    output: upTo(1500),
    cacheRead: upTo(160_000),
    cacheWrite: agent === 'claude' ? upTo(5000) : 0,
  });
  let serial = 0;
  const uuid = () =>
    `${upTo(2 ** 31)
      .toString(16)
      .padStart(8, '0')}-0000-7000-8000-${(serial++).toString(16).padStart(12, '0')}`;
  let next = { path: '', responses: [''] };

  for (let index = 0; index < sessions; index++) {
    let time = START + Math.floor((index * 86_400_000) / SESSIONS_PER_DAY);
    const now = () => {
      time += upTo(4000);
      return new Date(time).toISOString();
    };
    const format = FORMATS[agent]({ id: uuid(), cwd: `/home/dev/project${index % 20}`, uuid, now });
    let text = format.header;
    while (text.length < bytes) {
      const { prompt, calls } = turns[upTo(turns.length) - 1] ?? { prompt: '""', calls: [] };
      text += format.prompt(prompt);
      for (const { command, output } of calls) {
        if (text.length >= bytes) break;
        const spent = nextUsage();
        for (const field of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) usage[field] += spent[field];
        text += format.step(command, output, spent);
      }
    }
    const responses = Array.from({ length: NEXT_RESPONSES }, () => format.step('"true"', '""', nextUsage()));
    next = { path: join(home, format.path), responses };
    mkdirSync(dirname(next.path), { recursive: true });
    writeFileSync(next.path, text);
  }
  return { usage, next };
}

/** A turn's prompt, commands and outputs, as JSON. */
function textsOf(turn: Action[]) {
  const [prompt = '""'] = turn.flatMap((action) => (action.type === 'prompt' ? asJson(action.text) : []));
  const calls = turn.flatMap((action) => (action.type === 'tool' ? action.calls : []));
  return {
    prompt,
    calls: calls.map(({ command, output = '' }) => ({ command: asJson(command), output: asJson(output) })),
  };
}
