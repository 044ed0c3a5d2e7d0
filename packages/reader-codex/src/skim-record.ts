// A `token_usage_record` holds two running totals beside its own counts, so matching it costs far less than parsing it.
import type { Tokens } from './schemas.ts';

const COUNT = String.raw`(\d{1,15})`;
const NAME = String.raw`"([\w.:/@+-]+)"`;
const NUMBERS = String.raw`"\w+":\d+(?:,"\w+":\d+)*`;
/** A running total. Its usual keys are tried first, since a fixed text is matched several bytes at a time. */
const TOTAL =
  String.raw`(?:"input_tokens":\d+,"cached_input_tokens":\d+,"cache_write_input_tokens":\d+,"output_tokens":\d+,` +
  String.raw`"reasoning_output_tokens":\d+,"total_tokens":\d+|${NUMBERS})`;

/** The whole line, as Codex writes it. Any other is parsed. A total matches in two ways, so their number is bounded. */
const RECORD = new RegExp(
  String.raw`^\{"timestamp":${NAME},"ordinal":${COUNT},"type":"token_usage_record","payload":\{(?:"\w+":"[\w-]*",)*?` +
    String.raw`"response_id":${NAME},"model":${NAME},"usage":\{"input_tokens":${COUNT},"cached_input_tokens":${COUNT},` +
    String.raw`"cache_write_input_tokens":${COUNT},"output_tokens":${COUNT},${NUMBERS}\}(?:,"\w+":\{${TOTAL}\}){0,4}\}\}\r?\n$`,
);

/** What parsing such a line would give. */
export class SkimmedRecord {
  readonly type = 'token_usage_record';
  readonly timestamp?: string;
  readonly ordinal: number;
  readonly payload: { response_id?: string; model?: string; usage: Tokens };

  constructor(match: RegExpExecArray) {
    this.timestamp = match[1];
    this.ordinal = Number(match[2]);
    const usage = {
      input_tokens: Number(match[5]),
      cached_input_tokens: Number(match[6]),
      cache_write_input_tokens: Number(match[7]),
      output_tokens: Number(match[8]),
    };
    this.payload = { response_id: match[3], model: match[4], usage };
  }
}

/** Implements `RecordFilter.skim`. */
export function skimRecord(line: string): SkimmedRecord | undefined {
  const match = RECORD.exec(line);
  return match ? new SkimmedRecord(match) : undefined;
}
