// The fields that we read. What is not named here has no way out of the store.
import type { Scan } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, options, parseNoting, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';

const TextBlock = z.object({ type: z.literal('text'), text: z.string() });
const MediaBlock = z.object({
  type: z.literal(['image', 'document']),
  source: loose(z.object({ type: z.literal('base64'), media_type: text, data: z.string() })),
});
const blocks = <T extends z.ZodMiniDiscriminatedUnion>(block: T) => z.union([z.string(), blocksOf(block)]);
const PlainContent = blocks(z.discriminatedUnion('type', [TextBlock, MediaBlock]));

const ResultBlock = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: loose(PlainContent),
  is_error: flag,
});

const Origin = loose(z.object({ kind: z.string() }));

/** A field about a record's result. Where a record holds several results, Qoder makes it a list. */
const perResult = <T extends z.ZodMiniType>(schema: T) => loose(z.union([schema, z.array(loose(schema))]));

/** A result in structured form. Each tool has a few of these fields. */
const Details = z.object({
  type: text,
  status: text,
  stdout: text,
  persistedOutputPath: text,
  agentId: text,
  taskId: text,
  task: loose(z.object({ id: z.string() })),
  plan: text,
  interrupted: flag,
  success: loose(z.boolean()),
  exitCode: number,
  durationMs: number,
  totalDurationMs: number,
  durationSeconds: number,
  content: loose(PlainContent),
  answers: loose(z.record(z.string(), z.union([z.string(), z.array(z.string())]))),
  // Checked by `patchIn`, and only for a call that is shown.
  structuredPatch: z.optional(z.unknown()),
  originalFile: text,
  originalFileContents: text,
  old_source: text,
});

const User = z.object({
  type: z.literal('user'),
  message: z.object({ content: blocks(z.discriminatedUnion('type', [TextBlock, MediaBlock, ResultBlock])) }),
  isMeta: flag,
  isCompactSummary: flag,
  isVisibleInTranscriptOnly: flag,
  origin: Origin,
  promptSource: text,
  toolCallEnded: text,
  toolDenialKind: perResult(z.string()),
  toolUseResult: perResult(Details),
});

const Assistant = z.object({
  type: z.literal('assistant'),
  isApiErrorMessage: flag,
  apiErrorStatus: number,
  apiErrorType: text,
  error: text,
  requestSessionId: text,
  message: z.object({
    id: text,
    model: text,
    stop_reason: text,
    content: blocks(
      z.discriminatedUnion('type', [
        TextBlock,
        z.object({ type: z.literal('thinking'), thinking: z.string() }),
        z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.optional(z.unknown()) }),
      ]),
    ),
    usage: loose(
      z.object({
        input_tokens: tokens,
        output_tokens: tokens,
        cache_read_input_tokens: tokens,
        cache_creation_input_tokens: tokens,
      }),
    ),
  }),
});

const Attachment = z.object({
  type: z.literal('attachment'),
  attachment: loose(
    z.object({
      type: text,
      prompt: loose(PlainContent),
      commandMode: text,
      hookName: text,
      origin: Origin,
      isMeta: flag,
    }),
  ),
});

const System = z.object({
  type: z.literal('system'),
  subtype: text,
  content: text,
  requiresActiveLeafCommit: flag,
  pendingBackgroundAgentCount: loose(z.number()),
  pendingWorkflowCount: loose(z.number()),
  hookErrors: loose(z.array(z.unknown())),
  preventedContinuation: flag,
});

const Body = z.discriminatedUnion('type', [
  User,
  Assistant,
  Attachment,
  System,
  z.object({ type: z.literal('progress'), data: loose(z.object({ hookName: text })) }),
  z.object({ type: z.literal('summary'), summary: text, leafUuid: text }),
  z.object({ type: z.literal('custom-title'), customTitle: z.string() }),
  z.object({ type: z.literal('ai-title'), aiTitle: z.string() }),
  z.object({ type: z.literal('relocated'), relocatedCwd: z.string() }),
  z.object({ type: z.literal('continued-in'), continuedInSessionId: z.string() }),
  z.object({ type: z.literal('last-prompt'), explicit: flag, rewound: flag, leafUuid: loose(z.nullable(z.string())) }),
  z.object({ type: z.literal('active-leaf'), leafUuid: z.nullable(z.string()) }),
  z.object({ type: z.literal('worktree-state'), worktreeSession: loose(z.object({ worktreePath: z.string() })) }),
]);

const Envelope = z.object({
  type: z.string(),
  uuid: text,
  parentUuid: loose(z.nullable(z.string())),
  logicalParentUuid: text,
  isSidechain: flag,
  sessionId: text,
  sessionKind: text,
  timestamp: text,
  cwd: text,
  gitBranch: text,
  forkedFrom: loose(z.object({ sessionId: z.string() })),
  version: text,
});

/** The types whose body we read. Any other record is at most a link. Compiled one by one, none holds the event loop long. */
const BODIES = new Map<unknown, z.ZodMiniType<z.infer<typeof Body>>>(
  Body.def.options.map((body) => [body.shape.type.def.values[0], body]),
);

/** One line of a transcript. */
export type ClaudeRecord = z.infer<typeof Envelope> & { body?: z.infer<typeof Body> };
/** What a record of type `user` holds. */
export type UserBody = z.infer<typeof User>;
/** What a record of type `assistant` holds. */
export type AssistantBody = z.infer<typeof Assistant>;
/** The result of one call. */
export type ResultBlock = z.infer<typeof ResultBlock>;
/** What a result holds besides its text. */
export type Details = z.infer<typeof Details>;
/** A message's text, or its blocks. */
export type Content = UserBody['message']['content'];

/** The results of calls that a record holds. */
export const resultsIn = ({ body }: ClaudeRecord): ResultBlock[] =>
  body?.type === 'user' && typeof body.message.content !== 'string'
    ? body.message.content.filter((block) => block?.type === 'tool_result')
    : [];

/** The value for one of a record's results. */
export const nth = <T>(field: T | T[], index: number): T | undefined => (Array.isArray(field) ? field[index] : field);

/** Whether a record marks a compaction. */
export const isBoundary = ({ body }: ClaudeRecord): boolean =>
  body?.type === 'system' && body.subtype === 'compact_boundary';

/** Whether a record is filler that keeps the roles alternating, such as "No response requested." */
export const isFiller = ({ body }: ClaudeRecord): boolean =>
  body?.type === 'assistant' && body.message.model === '<synthetic>' && !body.isApiErrorMessage;

/** Reads a line's object. A record whose body is malformed keeps its place in the chain. */
export function decode(value: object, scan: Scan): ClaudeRecord | undefined {
  const record: ClaudeRecord | undefined = parseNoting(Envelope, value, scan);
  const body = BODIES.get(record?.type);
  if (!record || !body) return record;
  record.body = parseNoting(body, value, scan);
  if (!record.body) scan.note('malformed_record');
  return record;
}

const Sidecar = z.object({ title: text, working_dir: text, fork_from: text });

/** What older builds of Qoder keep in a file beside the transcript. */
export const sidecarIn = (json: unknown) => Sidecar.safeParse(json).data;

const SubagentMeta = z.object({ agentType: text, description: text, toolUseId: text });

/** What the file beside a subagent's transcript says. */
export const subagentMetaIn = (json: unknown) => SubagentMeta.safeParse(json).data;

const Questions = z.object({
  questions: z.array(z.object({ question: z.string(), options, multiSelect: flag })),
});

/** The questions in the input of `AskUserQuestion`. */
export const questionsIn = (input: unknown) => Questions.safeParse(input).data?.questions;

const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: text })) });

/** The list in the input of `TodoWrite`. */
export const todosIn = (input: unknown) => Todos.safeParse(input).data?.todos;

const TaskUpdate = z.object({ taskId: z.union([z.string(), z.number()]), subject: text, status: text, owner: text });

/** The change in the input of `TaskUpdate`. */
export const taskUpdateIn = (input: unknown) => TaskUpdate.safeParse(input).data;

const TaskCreate = z.object({ subject: z.string() });

/** The task in the input of `TaskCreate`. */
export const taskCreateIn = (input: unknown) => TaskCreate.safeParse(input).data;

const Replacement = z.object({ old_string: z.string(), new_string: z.string(), replace_all: flag });
const EditInput = z.union([
  z.extend(Replacement, { file_path: z.string() }),
  z.object({ file_path: z.string(), content: z.string() }),
  z.object({ file_path: z.string(), edits: z.array(Replacement) }),
  z.object({ notebook_path: z.string(), new_source: text, edit_mode: text }),
]);

/** The input of `Edit`, `Write`, `MultiEdit` or `NotebookEdit`. */
export type EditInput = z.infer<typeof EditInput>;

/** What a call that edits asks for. */
export const editInputIn = (input: unknown) => EditInput.safeParse(input).data;

const Patch = z.array(
  z.object({ oldStart: z.int(), newStart: z.int(), lines: z.array(z.string().check(z.regex(/^[ +\\-][^\n]*$/))) }),
);

/** The hunks of a `structuredPatch`. */
export const patchIn = (value: unknown) => Patch.safeParse(value).data;
