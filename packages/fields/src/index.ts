// Agents change their formats in every release, so a field that is not as expected costs only itself, not its record.
import type { Scan } from '@turntail/core/provider';
import * as z from 'zod/mini';

/** A field that is dropped when it is not as expected. */
export const loose = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
/** A string, if the field is one. */
export const text = loose(z.string());
/** A number, if the field is one. */
export const number = loose(z.number());
/** A boolean, if the field is one. */
export const flag = loose(z.boolean());
/** The choices of a question, in the shape that most agents share. */
export const options = loose(z.array(z.object({ label: z.string(), description: text })));

/** The values of a discriminated union's discriminator: the types of record or block that it reads. */
export const typesOf = (union: z.ZodMiniDiscriminatedUnion): ReadonlySet<unknown> =>
  union._zod.propValues?.[union._zod.def.discriminator] ?? new Set();

/** A schema has no way to its caller's scan. Parsing is synchronous, so `parseNoting` can read this count instead. */
let losses = 0;

/** A loose field whose loss a person would notice, so `parseNoting` tells of it. */
export function valued<T extends z.ZodMiniType>(schema: T, isLoss: (value: unknown) => boolean = () => true) {
  // A catch with a callback would be plainer, but `z.compile` cannot take one.
  const dropped = z.transform((value): undefined => {
    if (isLoss(value)) losses++;
  });
  return z.optional(z.union([schema, dropped]));
}

/** A count of tokens. Providers write null for one that they do not keep. */
export const tokens = valued(z.int().check(z.gte(0)), (value) => value !== null);

/** A list of blocks of content. One of an unknown type is no loss. */
export function blocksOf<T extends z.ZodMiniDiscriminatedUnion>(block: T) {
  const types = typesOf(block);
  return z.array(valued(block, (value) => types.has(Object(value).type)));
}

/** Makes a function that gives a value's fields by a schema, or undefined if the value does not fit it. */
export const reading =
  <T>(schema: z.ZodMiniType<T>) =>
  (value: unknown): T | undefined =>
    schema.safeParse(value).data;

/** Bytes that a part of the Gemini API holds as base64. */
const inlineData = valued(z.object({ mimeType: text, data: z.string() }));

/** The parts of a message in the shape of the Gemini API, in which several agents store theirs. Each has one of these fields. */
export const genaiParts = z.array(
  z.object({
    text: valued(z.string()),
    /** Marks the text as reasoning. */
    thought: flag,
    inlineData,
    functionCall: valued(z.object({ id: text, name: z.string(), args: z.optional(z.unknown()) })),
    functionResponse: valued(
      z.object({
        id: text,
        response: loose(z.object({ output: text, error: text })),
        parts: loose(z.array(z.object({ inlineData }))),
      }),
    ),
  }),
);

/** Compiling a schema makes it several times faster, but takes longer than a page, so it waits for this many uses. */
const COMPILED_AFTER = 500;
const inUse = new WeakMap<z.ZodMiniType, { schema: z.ZodMiniType; uses: number }>();

function compiledWhenHot<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T> {
  const known = inUse.get(schema) ?? { schema, uses: 0 };
  if (++known.uses === 1) inUse.set(schema, known);
  if (known.uses === COMPILED_AFTER) known.schema = z.compile(schema);
  return known.schema as z.ZodMiniType<T>;
}

/** Compiles schemas for `parseNoting` now. Call it before using them for every session of a store. */
export function compileAhead(...schemas: z.ZodMiniType[]): void {
  for (const schema of schemas) {
    const { uses = 0 } = inUse.get(schema) ?? {};
    if (uses < COMPILED_AFTER) inUse.set(schema, { schema: z.compile(schema), uses: COMPILED_AFTER });
  }
}

/** Parses a record, and notes `malformed_field` if it is kept but has lost a valued field. */
export function parseNoting<T>(schema: z.ZodMiniType<T>, value: unknown, scan: Pick<Scan, 'note'>): T | undefined {
  const before = losses;
  const { data } = compiledWhenHot(schema).safeParse(value);
  if (data !== undefined && losses > before) scan.note('malformed_field');
  return data;
}

/** Counts of tokens, unless all are zero. Agents write zeros until a provider reports, and some providers never do. */
export const reported = <T extends object>(usage: T | undefined): T | undefined =>
  Object.values(usage ?? {}).some(Boolean) ? usage : undefined;
