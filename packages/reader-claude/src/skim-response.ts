// Takes a response's counts from the two ends of its line, and never parses the content between them. A quote inside a
// string is escaped, so the patterns match only keys. Any line that is not plainly one whole response is parsed after all.
import type { BilledRequest, BilledUsage } from '@turntail/core/provider';

/** A member whose value is a string, a number, a boolean or null. */
const PLAIN = String.raw`"\w+":(?:"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+)`;
/** That, or one whose value is an empty array or an object of plain members. */
const SHALLOW = String.raw`(?:${PLAIN}|"\w+":(?:\[\]|\{(?:${PLAIN}(?:,${PLAIN})*)?\}))`;
const COUNT = String.raw`(\d{1,15})`;

/** The members of the record, then those of its message, up to the content. */
const HEAD = new RegExp(String.raw`^\{"parentUuid":[^,]+,((?:${PLAIN},)*)"message":\{((?:${PLAIN},)*)"content":\[`);
const USAGE_KEY = '"usage":{"input_tokens":';
/** The counts, the other members of the usage, then those of the record. It reaches the line's end, which fixes its depth. */
const TAIL = new RegExp(
  String.raw`${COUNT},"cache_creation_input_tokens":${COUNT},"cache_read_input_tokens":${COUNT}((?:,${SHALLOW})*)\}` +
    String.raw`(?:,${PLAIN})*\}((?:,${PLAIN})*)\}\r?\n$`,
  'y',
);
const OUTPUT = new RegExp(`"output_tokens":${COUNT}(?:,|$)`);
const CACHED_FOR_AN_HOUR = new RegExp(`_1h_input_tokens":${COUNT}[,}]`);
const ID = /"id":"([\w-]+)"/;
const MODEL = /"model":"([\w.:/@[\]-]+)"/;
const TIMESTAMP = /"timestamp":"([\w.:+-]+)"/;
const SENDER = /"requestSessionId":"([^"]*)"/;

/** A request that was read without parsing its line. */
export class SkimmedResponse implements BilledRequest {
  readonly key: string;
  readonly at: string;
  readonly model: string;
  readonly usage: BilledUsage;

  constructor(key: string, at: string, model: string, usage: BilledUsage) {
    this.key = key;
    this.at = at;
    this.model = model;
    this.usage = usage;
  }
}

/** Makes the `skim` of one file. It passes over a response's further blocks, unless their counts have changed. */
export function responseSkimmer(): (line: string) => SkimmedResponse | null | undefined {
  let last = { message: '', counts: '' };

  return (line) => {
    const keyAt = firstCountIn(line);
    if (keyAt < 0) return null;
    const head = line.startsWith(USAGE_KEY, keyAt - USAGE_KEY.indexOf('_')) ? HEAD.exec(line) : null;
    // A second `parentUuid` shows a record that was written onto a torn one.
    if (!head || line.includes('Uuid":', head[0].length)) return undefined;
    const [, before = '', message = ''] = head;
    const start = keyAt + '_tokens":'.length;
    if (message === last.message && line.startsWith(last.counts, start)) return null;

    TAIL.lastIndex = start;
    const tail = TAIL.exec(line);
    const response = tail && responseOf(before, message, tail);
    if (response) last = { message, counts: line.slice(start, line.length - (tail[5] ?? '').length - 2) };
    return response ?? undefined;
  };
}

/** Where the `_` lies in the first key that ends as `input_tokens` and `output_tokens` do. A short text is found fastest. */
function firstCountIn(line: string): number {
  let at = line.indexOf('_token');
  while (at >= 0 && !line.startsWith('put_tokens"', at - 'put'.length)) at = line.indexOf('_token', at + 1);
  return at;
}

function responseOf(before: string, message: string, tail: RegExpExecArray): SkimmedResponse | undefined {
  const [, input, cacheWrite, cacheRead, otherCounts = '', after = ''] = tail;
  const members = before + after;
  const sender = SENDER.exec(members)?.[1];
  const isCopy = sender !== undefined && !members.includes(`"sessionId":"${sender}"`);
  if (isCopy || members.includes('USD"') || !members.includes('"type":"assistant"')) return undefined;

  const id = ID.exec(message)?.[1];
  const model = MODEL.exec(message)?.[1];
  const at = TIMESTAMP.exec(members)?.[1];
  const output = OUTPUT.exec(otherCounts)?.[1];
  if (!id || !model || !at || !output) return undefined;
  return new SkimmedResponse(id, at, model, {
    input: Number(input),
    output: Number(output),
    cacheRead: Number(cacheRead),
    cacheWrite: Number(cacheWrite),
    cacheWrite1h: Number(CACHED_FOR_AN_HOUR.exec(otherCounts)?.[1] ?? 0),
  });
}
