// An activity's `data` is whatever the driven agent reported, so there is one shape for each.
import { type DraftCall, defined } from '@turntail/core/provider';
import { loose, number, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { CodexChange, codexEdit } from '../edits.ts';
import { anything } from '../fields.ts';
import { editsShownIn, Output, readOutput, refineOutcome } from '../outputs.ts';
import { outcomeOf, startCall } from '../tools.ts';

const output = loose(Output);
const Paths = z.array(z.object({ type: text, path: text }));

const Claude = z.object({
  toolName: z.string(),
  input: anything,
  result: loose(z.object({ content: output, is_error: loose(z.boolean()) })),
});

const CodexItem = z.object({
  type: z.string(),
  tool: text,
  server: text,
  status: text,
  command: text,
  cwd: text,
  query: text,
  prompt: text,
  path: text,
  arguments: anything,
  changes: loose(z.array(CodexChange)),
  commandActions: loose(Paths),
  aggregatedOutput: text,
  exitCode: number,
  durationMs: number,
  result: output,
  error: loose(z.object({ message: text })),
});

const OpenCode = z.object({
  tool: z.string(),
  state: z.object({
    status: text,
    input: anything,
    output: text,
    error: text,
    metadata: loose(z.object({ exit: number })),
    time: loose(z.object({ start: z.number(), end: z.number() })),
  }),
});

/** Cursor and Grok, which speak the Agent Client Protocol. */
const Acp = z.object({
  kind: z.string(),
  command: text,
  rawInput: anything,
  rawOutput: output,
  content: output,
  locations: loose(Paths),
});

/** The payload of a `tool.*` activity. */
export const ToolPayload = z.object({
  itemType: text,
  toolName: text,
  status: text,
  detail: text,
  data: loose(z.union([Claude, z.object({ item: CodexItem }), OpenCode, Acp])),
});

type Payload = z.infer<typeof ToolPayload>;
type Use = NonNullable<DraftCall['paths']>[number]['use'];

/** What a payload says of its call. Without a `status`, it does not show an outcome. */
interface Reading extends Partial<Omit<DraftCall, 'id' | 'kind' | 'input'>> {
  name: string;
  input: unknown;
}

/** How Claude starts the result of a command that failed. */
const EXIT_CODE = /^Exit code (\d{1,10})\b/;

const USES = new Map<string | undefined, Use>([
  ['read', 'read'],
  ['listFiles', 'search'],
  ['search', 'search'],
  ['edit', 'edit'],
]);

function pathsOf(typed: z.infer<typeof Paths> = []): DraftCall['paths'] {
  const paths = typed.flatMap(({ type, path }) => {
    const use = USES.get(type);
    return use && path ? [{ path, use }] : [];
  });
  return paths.length ? paths : undefined;
}

function readClaude({ toolName, input, result }: z.infer<typeof Claude>): Reading {
  if (!result) return { name: toolName, input };
  const read = readOutput(result.content);
  const code = toolName === 'Bash' && result.is_error ? EXIT_CODE.exec(read.output ?? '')?.[1] : undefined;
  return {
    name: toolName,
    input,
    ...read,
    status: result.is_error ? 'error' : 'ok',
    exitCode: code ? Number(code) : undefined,
  };
}

function readCodex(item: z.infer<typeof CodexItem>): Reading {
  const { command, cwd, query, prompt, path, changes, exitCode, durationMs } = item;
  const files = changes?.map(({ path, diff }) => defined({ path, diff }));
  return {
    name: item.tool ?? item.type,
    input: item.arguments ?? defined({ command, cwd, query, prompt, path, changes: files }),
    server: item.server,
    title: changes?.map((change) => change.path).join(', '),
    status: outcomeOf(item.status, exitCode),
    exitCode,
    durationMs,
    edits: changes?.map(codexEdit),
    ...readOutput(item.aggregatedOutput ?? item.result ?? item.error?.message),
    paths: pathsOf(changes?.map((change) => ({ type: 'edit', path: change.path })) ?? item.commandActions),
  };
}

function read({ data, toolName, itemType = 'tool', detail }: Payload): Reading {
  if (!data) return { name: toolName ?? itemType, input: detail };
  if ('toolName' in data) return readClaude(data);
  if ('item' in data) return readCodex(data.item);
  if ('tool' in data) {
    const { input, status, output, error, metadata, time } = data.state;
    const ending = { status: outcomeOf(status, metadata?.exit), exitCode: metadata?.exit };
    return {
      name: data.tool,
      input,
      ...ending,
      durationMs: time && time.end - time.start,
      ...readOutput(output ?? error),
    };
  }
  const { rawOutput } = data;
  const exitCode = typeof rawOutput === 'object' && 'exitCode' in rawOutput ? rawOutput.exitCode : undefined;
  return {
    name: data.kind,
    status: exitCode ? 'error' : undefined,
    exitCode,
    edits: editsShownIn(data.content),
    input: data.rawInput ?? data.command ?? detail,
    title: data.command,
    ...readOutput(data.content ?? data.rawOutput),
    paths: pathsOf(data.locations?.map(({ path }) => ({ type: data.kind, path }))),
  };
}

/** A call as one of its rows shows it. */
export function callOf(id: string, payload: Payload, isCompletion: boolean): DraftCall {
  const { name, input, title, status, edits, ...result } = read(payload);
  const call = startCall(id, name, input, payload.itemType);
  // T3 Code completes a call of Claude's with no result when the turn ends first.
  const isCutOff = isCompletion && !status && payload.data && 'toolName' in payload.data;
  const stated = isCutOff ? 'interrupted' : (status ?? outcomeOf(payload.status));
  const outcome = stated ?? (isCompletion ? 'unknown' : 'pending');
  return {
    ...call,
    ...result,
    title: title || call.title,
    edits: edits ?? call.edits,
    status: refineOutcome(outcome, result.output),
  };
}
