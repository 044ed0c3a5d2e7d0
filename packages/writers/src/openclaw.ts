import { join } from 'node:path';
import { type CreateWriter, HIDDEN, type Writer, type WriterContext } from '@turntail/testing/script';
import { storeDatabase } from './store-database.ts';

/** The tables of schema 23, less the columns that no reader needs. */
const SCHEMA = [
  'TABLE auth_profile_store (store_json TEXT)',
  `TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, status TEXT, spawned_by TEXT,
    fork_source_session_id TEXT, label TEXT, display_name TEXT, archived_at INTEGER)`,
  'TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, previous_session_id TEXT, created_at INTEGER, updated_at INTEGER)',
  'TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB, PRIMARY KEY (session_id, seq))',
  'TABLE session_transcript_active_events (session_id TEXT, active_position INTEGER, event_seq INTEGER, PRIMARY KEY (session_id, active_position))',
  'TABLE session_transcript_index_state (session_id TEXT PRIMARY KEY, indexed_seq INTEGER, needs_rebuild INTEGER)',
  'UNIQUE INDEX active_event_seq ON session_transcript_active_events (session_id, event_seq)',
  'INDEX nodes_spawned_by ON session_nodes (spawned_by, session_key)',
  'INDEX windows_session_key ON session_windows (session_key, updated_at DESC, session_id)',
];

/** Where a session's entries go. */
interface Transcript {
  /** `position` is the entry's place on the active branch, if it is on it. */
  add(entry: object, time: Date, position?: number): void;
  /** Called before a `leaf` that keeps so many entries of the branch. */
  rewind?(kept: number): void;
  close?(): void;
}

/** What both generations write. */
function entryWriter({ cwd, uuid, now }: WriterContext, id: string, transcript: Transcript): Writer {
  const branch: string[] = [];
  const prompts: number[] = [];
  let isStarted = false;

  function append(type: string, payload: object): void {
    const timestamp = now();
    if (!isStarted) transcript.add({ type: 'session', version: 4, id, timestamp, cwd }, timestamp);
    isStarted = true;
    const entry = { type, id: uuid(), parentId: branch.at(-1) ?? null, timestamp, ...payload };
    transcript.add(entry, timestamp, type === 'leaf' ? undefined : branch.push(entry.id) - 1);
  }

  function respond(text: string | undefined, calls: { id: string; name: string; arguments: object }[] = []): void {
    const said = text ? [{ type: 'text', text: `[[reply_to_current]] ${text}` }] : [];
    const content = [
      { type: 'thinking', thinking: HIDDEN },
      ...said,
      ...calls.map((call) => ({ type: 'toolCall', ...call })),
    ];
    const usage = { input: 12, output: 56, cacheRead: 400, cacheWrite: 3 };
    const stopReason = calls.length > 0 ? 'toolUse' : 'stop';
    append('message', { message: { role: 'assistant', content, model: 'claude-sonnet-4-6', usage, stopReason } });
  }

  const answer = (toolCallId: string, text: string, details: object) =>
    append('message', {
      message: { role: 'toolResult', toolCallId, content: [{ type: 'text', text }], details, isError: false },
    });

  return {
    id,
    marksTurns: true,
    close: transcript.close,
    prompt(text) {
      prompts.push(branch.length);
      append('message', { message: { role: 'user', content: text, __openclaw: { senderName: HIDDEN } } });
      append('custom', { customType: 'model-snapshot', data: HIDDEN });
    },
    reply: (text) => respond(text),
    call: (calls, text) =>
      respond(
        text,
        calls.map(({ id, command }) => ({ id, name: 'exec', arguments: { command } })),
      ),
    result: (call, output, failed) =>
      answer(call, output, { status: 'completed', exitCode: Number(failed), durationMs: 9 }),
    edit(call, { path, before, after }) {
      respond(undefined, [
        { id: call, name: 'edit', arguments: { path, edits: [{ oldText: before, newText: after }] } },
      ]);
      answer(call, `Successfully replaced 1 block(s) in ${path}.`, {});
    },
    undo(turns) {
      const [kept = 0] = prompts.splice(-turns);
      transcript.rewind?.(kept);
      append('leaf', { targetId: branch[kept - 1] ?? null });
      branch.length = kept;
    },
    compact: () => append('compaction', { summary: HIDDEN }),
  };
}

/**
 * Writes a session as OpenClaw 2026.9 does. With `compress`, rows of 1 KiB or more are compressed. With `isStale`, the
 * index of the active branch awaits a rebuild.
 */
export const databaseWriter =
  ({ compress, isStale = false }: { compress?(bytes: Buffer): Buffer; isStale?: boolean } = {}): CreateWriter =>
  (context) => {
    const { home, disk, uuid, now } = context;
    const [id, key] = [uuid(), `agent:main:dashboard:${uuid()}`];
    const { commit, close } = storeDatabase(
      disk,
      join(home, '.openclaw/agents/main/agent/openclaw-agent.sqlite'),
      SCHEMA,
    );
    let [current, count] = [id, 0];
    /** A rewind is one transaction with the `leaf` that follows it. */
    let rewound: { previous: string; kept: number } | undefined;

    return entryWriter(context, id, {
      close,
      rewind(kept) {
        rewound = { previous: current, kept };
        current = uuid();
      },
      add(entry, time, position) {
        const text = JSON.stringify(entry);
        const frame = text.length >= 1024 ? compress?.(Buffer.from(text)) : undefined;
        const [transcript, seq, source, started] = [current, count++, rewound, rewound ? now() : time];
        rewound = undefined;
        commit((run) => {
          if (seq === 0 || source) {
            run(
              'INSERT INTO session_windows VALUES (?, ?, ?, ?, ?)',
              transcript,
              key,
              source?.previous,
              +started,
              +started,
            );
            run(
              "REPLACE INTO session_nodes (session_key, current_session_id, display_name) VALUES (?, ?, 'A session')",
              key,
              transcript,
            );
          }
          if (source) {
            const { previous, kept } = source;
            run(
              'INSERT INTO transcript_events SELECT ?, seq, event_json, created_at, event_zstd FROM transcript_events WHERE session_id = ?',
              transcript,
              previous,
            );
            const active = 'session_transcript_active_events';
            run(
              `INSERT INTO ${active} SELECT ?, active_position, event_seq FROM ${active} WHERE session_id = ? AND active_position < ?`,
              transcript,
              previous,
              kept,
            );
          }
          run(
            'INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)',
            transcript,
            seq,
            frame ? null : text,
            +time,
            frame,
          );
          if (position !== undefined && !isStale)
            run('INSERT INTO session_transcript_active_events VALUES (?, ?, ?)', transcript, position, seq);
          run('REPLACE INTO session_transcript_index_state VALUES (?, ?, ?)', transcript, seq, Number(isStale));
        });
      },
    });
  };

/** Writes a session in OpenClaw's newest format. */
export const openclawWriter: CreateWriter = databaseWriter();

/** Writes a session as OpenClaw 2026.6 does, without a row in `sessions.json`. */
export const openclawFileWriter: CreateWriter = (context) => {
  const id = context.uuid();
  const path = join(context.home, '.openclaw/agents/main/sessions', `${id}.jsonl`);
  return entryWriter(context, id, { add: (entry) => context.disk.append(path, `${JSON.stringify(entry)}\n`) });
};
