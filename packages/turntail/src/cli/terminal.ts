import { once } from 'node:events';
import { fsyncSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { withoutTerminalCodes } from '@turntail/core/internal';
import colors from 'picocolors';
import { isFileOutput } from './redirection.ts';

/** Control characters but the newline and the tab, and those that reorder the text around them. */
const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

const TO_TOP = '\x1b[H';
const ERASE_LINE = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/** A text with nothing left in it that a terminal would act on. */
export const plain = (text: string): string =>
  withoutTerminalCodes(text)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(CONTROLS, '\uFFFD');

/** A plain text on one line. */
export const plainLine = (text: string): string => plain(text).replace(/\s+/g, ' ').trim();

/** A value as JSON that is as harmless. */
export const plainJson = (value: unknown, indent = 0): string => plainJsonText(JSON.stringify(value, null, indent));

/** The same JSON, made harmless. `JSON.stringify` leaves DEL, the C1 controls and those of direction as they are. */
export const plainJsonText = (json: string): string =>
  json.replace(
    /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** A stream that may be a terminal. */
export type Output = Writable & { isTTY?: boolean; columns?: number; rows?: number; fd?: number };

/** Functions that colour a text, or leave it as it is. */
export type Paint = ReturnType<typeof colors.createColors>;

/** One of the command's outputs. Whatever is given to it must have been made plain. */
export class Terminal {
  readonly paint: Paint;
  /** Whether it is a terminal whose cursor can be moved. */
  readonly canRedraw: boolean;
  readonly #stream: Output;
  readonly #broken = new AbortController();
  #status = '';
  #hasDrawn = false;

  constructor(stream: Output, env: NodeJS.ProcessEnv) {
    this.#stream = stream;
    const isForced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== '0';
    this.canRedraw = this.isInteractive && env.TERM !== 'dumb';
    this.paint = colors.createColors(!env.NO_COLOR && (isForced || this.canRedraw));
    stream.on('error', (error) => this.#broken.abort(error));
  }

  get isInteractive(): boolean {
    return this.#stream.isTTY === true;
  }

  /** Whether it is redirected to a file. */
  get isFile(): boolean {
    const { fd } = this.#stream;
    return fd !== undefined && isFileOutput(fd);
  }

  /** The columns that a line may take. A pipe has no limit. */
  get width(): number {
    return (this.isInteractive && this.#stream.columns) || Infinity;
  }

  /** The lines that the screen has. A pipe has no limit. */
  get height(): number {
    return (this.isInteractive && this.#stream.rows) || Infinity;
  }

  /** Aborted when nothing more can be written, as when the other end of a pipe has closed. */
  get broken(): AbortSignal {
    return this.#broken.signal;
  }

  /** Writes a line, and waits for a slow consumer. */
  print(line: string): Promise<void> {
    return this.write(`${line}\n`);
  }

  /** Writes a text as it is, and waits for a slow consumer. */
  async write(text: string): Promise<void> {
    this.broken.throwIfAborted();
    if (!this.#stream.write(text)) await once(this.#stream, 'drain');
  }

  /** Waits until all has been written, and throws if some of it could not be. */
  async flush(): Promise<void> {
    this.broken.throwIfAborted();
    const error = await new Promise<unknown>((resolve) => this.#stream.write('', resolve));
    if (error) this.#broken.abort(this.#stream.errored ?? error);
    this.broken.throwIfAborted();
  }

  /** Flushes, and if the output is a file, waits until the disk has it. */
  async commit(): Promise<void> {
    await this.flush();
    const { fd } = this.#stream;
    if (fd !== undefined && this.isFile) fsyncSync(fd);
  }

  /** On a terminal, shows a line in place of the last such line. An empty one erases it. */
  status(text: string): void {
    // A line that wrapped could not be erased.
    const line = text.slice(0, this.width - 1);
    if (!this.isInteractive || line === this.#status || this.broken.aborted) return;
    this.#stream.write(`\r${' '.repeat(this.#status.length)}\r${line}`);
    this.#status = line;
  }

  /** Replaces the whole screen. It leaves no mode of the terminal changed, so the command may be killed at any time. */
  draw(lines: string[]): void {
    if (this.broken.aborted) return;
    // What was on the screen before is scrolled away, and so stays in the terminal's history.
    const room = this.#hasDrawn ? '' : '\n'.repeat(this.#stream.rows ?? 0);
    this.#hasDrawn = true;
    const text = lines.slice(0, this.height).map((line) => ERASE_LINE + line);
    // A terminal may draw some characters wider than we count them, and a line that wrapped would scroll the screen.
    this.#stream.write(room + TO_TOP + WRAP_OFF + text.join('\n') + WRAP_ON + ERASE_BELOW);
  }

  /** Calls a function whenever the terminal's size changes, until the function that it returns is called. */
  onResize(listener: () => void): () => void {
    this.#stream.on('resize', listener);
    return () => this.#stream.off('resize', listener);
  }
}
