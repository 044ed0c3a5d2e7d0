// What lies around a session's file: its subagents' files in `chats/<id>`, and its long outputs in `tool-outputs/session-<id>`.
import { dirname, join, win32 } from 'node:path';
import { HistoryError } from '@turntail/core';
import {
  type AnyJournal,
  attachmentFolder,
  type Files,
  filesUnder,
  isPlainName,
  Journal,
  leadingField,
  spilledOutput,
} from '@turntail/core/jsonl';
import { quietScan, type Scan, type Settings } from '@turntail/core/provider';
import { projectOf } from './locate.ts';
import { actOf } from './prompts.ts';
import { argumentsIn, type Call, decode, type GeminiRecord } from './records.ts';

/** How many files of a session's subagents are looked at. */
const MAX_SUBAGENTS = 1024;
/** A subagent's prompt is among its first lines, after its header and perhaps the session's context. */
const PROMPT_LINES = 6;

/** The folders of a session, as one walk sees them. */
export class SessionFolder {
  readonly #journal: AnyJournal<GeminiRecord>;
  readonly #scan: Scan;
  readonly #settings: Settings;
  readonly #files: Files;

  constructor(journal: AnyJournal<GeminiRecord>, scan: Scan, settings: Settings) {
    this.#journal = journal;
    this.#scan = quietScan(scan);
    this.#settings = settings;
    this.#files = filesUnder(attachmentFolder(dirname(journal.path), settings).confinedTo);
  }

  /** Reads a spilled output. Only the name of the recorded path is used, since the store may have been moved. */
  spilled(recordedPath: string): () => string | undefined {
    return () => {
      const [id, name] = [this.#sessionId(), win32.basename(recordedPath)];
      if (id === undefined || !isPlainName(name)) return undefined;
      const folder = join(projectOf(this.#journal.path), 'tool-outputs', `session-${id}`);
      return spilledOutput(
        attachmentFolder(folder, this.#settings),
        join(folder, name),
        this.#settings.bounds.recordBytes,
      )();
    };
  }

  /** The id of the subagent of a call that has not ended, which names none. It is the first to start with that prompt since. */
  async runningSubagent({ status, args, timestamp = '' }: Call): Promise<string | undefined> {
    const id = status === 'scheduled' ? this.#sessionId() : undefined;
    if (id === undefined || !(this.#journal instanceof Journal)) return undefined;
    const folder = join(dirname(this.#journal.path), id);
    this.#journal.watch(folder);
    const started = this.#files
      .list(folder, this.#scan, MAX_SUBAGENTS)
      .filter(({ name }) => name.endsWith('.jsonl'))
      .map(({ name }) => ({ name, time: leadingField(this.#files, join(folder, name), 'startTime') }))
      .filter(({ time }) => time === undefined || time >= timestamp)
      .sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''));
    for (const { name } of started) {
      const prompt = await this.#promptOf(join(folder, name));
      if (prompt === undefined) this.#journal.watch(join(folder, name));
      else if (prompt.trim() === argumentsIn(args)?.prompt?.trim()) return name.slice(0, -'.jsonl'.length);
    }
    return undefined;
  }

  #sessionId(): string | undefined {
    const id = leadingField(this.#files, this.#journal.path, 'sessionId');
    return id && isPlainName(id) ? id : undefined;
  }

  async #promptOf(path: string): Promise<string | undefined> {
    const { recordBytes } = this.#settings.bounds;
    try {
      const journal = new Journal(path, { files: this.#files, recordBytes, decode, once: true });
      for await (const { record } of journal.forward(this.#scan, {}, (_, lines) => lines >= PROMPT_LINES)) {
        const act = record.type === 'user' ? actOf(record) : undefined;
        if (act?.kind === 'prompt') return act.text;
      }
    } catch (error) {
      // The call can be shown without its link. Opening the subagent says what is wrong with its file.
      if (!(error instanceof HistoryError)) throw error;
    }
    return undefined;
  }
}
