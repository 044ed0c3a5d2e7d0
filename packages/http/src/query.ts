import { parseIsoTime } from '@turntail/core/internal';
import { FORMATS } from '@turntail/export';
import { DIMENSIONS } from '@turntail/usage';
import * as z from 'zod/mini';
import { RequestError } from './errors.ts';

const text = (max: number) => {
  const error = `must be 1 to ${max} characters with no NUL`;
  return z.string(error).check(z.maxLength(max, error), z.regex(/^[^\0]+$/, error));
};
const count = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  const digits = z.pipe(z.string(error).check(z.regex(/^\d+$/, error)), z.transform(Number));
  return z.pipe(digits, z.number(error).check(z.gte(min, error), z.lte(max, error)));
};
const choice = <const T extends string>(words: readonly T[]) =>
  z.optional(z.enum(words, `must be one of ${words.join(', ')}`));

const name = z.optional(text(4096));
const flag = z.optional(z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'must be true or false' }));
const cursor = z.optional(text(16_384));
const limit = z.optional(count(1, 1000));
const place = count(0, Number.MAX_SAFE_INTEGER);
const view = choice(['full', 'conversation']);
const dimension = z.enum(DIMENSIONS, `must be one of ${DIMENSIONS.join(', ')}`);
const groups = z.optional(
  z.pipe(
    z.pipe(
      text(256),
      z.transform((list) => list.split(',')),
    ),
    z.array(dimension),
  ),
);
const TIME_ERROR = 'must be a date such as 2026-03-01, or a time such as 2026-03-01T09:00Z';
const time = z.optional(z.string().check(z.refine((given) => parseIsoTime(given) !== undefined, TIME_ERROR)));
const match = z.optional(z.string().check(z.maxLength(1024, 'must be at most 1024 characters')));
const listing = {
  cwd: name,
  descendants: flag,
  subagents: flag,
  parent: name,
  updatedAfter: time,
  match,
  latest: flag,
  limit,
};

/** Every route's parameters. Nothing else in a query string reaches a reader. */
export const QUERIES = {
  sessions: z.object({ ...listing, cursor }),
  // A client that has lengthened its list asks for all of it when it connects again.
  sessionsEvents: z.object({ ...listing, limit: z.optional(count(1, 100_000)) }),
  session: z.object({ latest: flag }),
  page: z.object({ view, around: name, limit, cursor }),
  events: z.object({ view, limit, since: name }),
  subscription: z.object({ connection: text(64), key: text(64) }),
  connectionEvents: z.object({ poll: flag }),
  text: z.object({
    entry: text(4096),
    tool: name,
    part: choice(['output', 'input', 'diff']),
    offset: z.optional(place),
  }),
  image: z.object({ entry: text(4096), tool: name, index: place }),
  turns: z.object({ limit, cursor }),
  usage: z.object({ by: groups, from: name, to: name, timeZone: name, cwd: name, descendants: flag }),
  trace: z.object({ lens: name, calls: flag }),
  export: z.object({ view, format: choice(FORMATS), whole: flag }),
  search: z.object({
    query: text(1024),
    match: choice(['phrase', 'words']),
    cwd: name,
    subagents: flag,
    updatedAfter: name,
    titles: flag,
    technical: flag,
    cursor,
  }),
};

/** A request's parameters, with its signal, as the library's functions take them. */
export function optionsOf<T>(request: Request, schema: z.ZodMiniType<T>): T & { signal: AbortSignal } {
  const parsed = schema.safeParse(Object.fromEntries(new URL(request.url).searchParams));
  if (parsed.success) return { ...parsed.data, signal: request.signal };
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.')} ${message}.`);
  throw new RequestError('invalid_argument', [...new Set(faults)].join(' '));
}
