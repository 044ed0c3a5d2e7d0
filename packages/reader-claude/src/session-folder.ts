// Beside a transcript lies a folder of the same name, with its subagents' files and the outputs that were too long for it.
import { basename, dirname, join, win32 } from 'node:path';
import { attachmentFolder, filesUnder, type Journal, spilledOutput } from '@turntail/core/jsonl';
import { type DraftCall, quietScan, type Scan, type Settings } from '@turntail/core/provider';
import { isSubagent, sessionFolderOf } from './locate.ts';
import { type ClaudeRecord, subagentMetaIn } from './records.ts';

const META = '.meta.json';
/** How many names of a `subagents` folder are looked at. Each subagent has two. */
const MAX_NAMES = 4096;

/** The file that says what a subagent is, and which call launched it. */
export const metaFileOf = (transcript: string): string => transcript.replace(/(\.jsonl)?$/, META);

/** A session's folder, as one walk sees it. */
export class SessionFolder {
  readonly #journal: Journal<ClaudeRecord>;
  readonly #settings: Settings;
  #subagents?: Map<string, string>;

  constructor(journal: Journal<ClaudeRecord>, settings: Settings) {
    this.#journal = journal;
    this.#settings = settings;
  }

  /** Makes a call's `readOutput`. Only the name of the recorded path is used, since the store may have been moved. */
  spilled(recordedPath: string): DraftCall['readOutput'] {
    const folder = join(sessionFolderOf(this.#journal.path), 'tool-results');
    const name = win32.basename(recordedPath);
    // What a hook adds to the model's context is spilled here too, and nobody saw that.
    if (!/^(?!hook-)\w[\w.-]{0,200}$/.test(name)) return undefined;
    return spilledOutput(
      attachmentFolder(folder, this.#settings),
      join(folder, name),
      this.#settings.bounds.recordBytes,
    );
  }

  /** The session id of the subagent that a call launched, for a call whose result does not name it or is not written yet. */
  async subagentOf(call: string, scan: Scan): Promise<string | undefined> {
    this.#subagents ??= await this.#readSubagents(scan);
    return this.#subagents.get(call);
  }

  async #readSubagents(scan: Scan): Promise<Map<string, string>> {
    const { path } = this.#journal;
    const files = filesUnder(this.#settings.confinedTo);
    const own = join(dirname(path), basename(path, '.jsonl'), 'subagents');
    const subagents = new Map<string, string>();
    // A subagent's own subagents may lie beside it.
    for (const folder of isSubagent(path) ? [own, dirname(path)] : [own]) {
      this.#journal.watch(folder);
      const names = new Set(files.list(folder, quietScan(scan), MAX_NAMES).map(({ name }) => name));
      for (const name of names) {
        if (!isSubagent(name) || !name.endsWith('.jsonl') || !names.has(metaFileOf(name))) continue;
        await scan.pause();
        const call = subagentMetaIn(files.readJson(join(folder, metaFileOf(name))))?.toolUseId;
        if (call) subagents.set(call, basename(name, '.jsonl'));
      }
    }
    return subagents;
  }
}
