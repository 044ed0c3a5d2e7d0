import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { HistoryError, type Json } from '@turntail/core';
import * as z from 'zod/mini';
import { onJsonLines } from './lines.ts';
import { FRAME_BYTES, type Frame, type Hello, PROTOCOL, type Refusal, type Snapshot } from './protocol.ts';
import { identifySocket } from './socket-file.ts';

/** How long Pi has to answer. One that is suspended accepts the connection and says nothing. */
const ANSWER_MS = 1000;

const Call = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(['pending', 'ok', 'error']),
  input: z.custom<Json>(),
  output: z.optional(z.string()),
  parent: z.optional(z.string()),
  omitted: z.optional(z.array(z.enum(['input', 'output', 'image']))),
});

const ECHO = { protocol: z.literal(PROTOCOL), session: z.string(), challenge: z.string() };

const RefusalSchema: z.ZodMiniType<Refusal> = z.object({
  ...ECHO,
  refused: z.enum(['subscriptions', 'pages']),
  limit: z.number(),
});

const FrameSchema: z.ZodMiniType<Frame> = z.object({
  ...ECHO,
  incarnation: z.string(),
  leaf: z.nullable(z.string()),
  incomplete: z.boolean(),
  reply: z.optional(
    z.object({
      id: z.string(),
      timestamp: z.string(),
      text: z.string(),
      calls: z.array(Call),
      omitted: z.optional(z.array(z.enum(['text', 'tools']))),
    }),
  ),
});

const Line = z.union([FrameSchema, RefusalSchema]);

/** What Pi has said: how the session stands, that it has no room, or nothing. */
export type Answer = Snapshot | HistoryError | undefined;

const limitReached = ({ refused, limit }: Refusal): HistoryError =>
  new HistoryError(
    'limit_reached',
    `Pi is at its limit of ${limit} ${refused} for this session. Wait for one to end, or raise ${refused} in createExtension.`,
  );

/** A socket that has passed the checks of its owner and mode. */
export interface Address {
  path: string;
  identity: string;
  session: string;
}

/** The first of these paths that holds a private socket. */
export function findSocket(paths: readonly string[], session: string): Address | undefined {
  for (const path of paths) {
    const identity = identifySocket(path);
    if (identity) return { path, identity, session };
  }
  return undefined;
}

/**
 * Passes on Pi's snapshots, and once the connection is over, Pi's refusal or else undefined. A frame that fails a
 * check ends it. It gives the function that hangs up.
 */
export function listen(
  { path, identity, session }: Address,
  type: Hello['type'],
  receive: (answer: Answer) => void,
): () => void {
  const hello: Hello = { protocol: PROTOCOL, type, session, challenge: randomUUID() };
  const socket = connect(path);
  const hangUp = (): void => void socket.destroy();
  const deadline = setTimeout(hangUp, ANSWER_MS);
  let incarnation: string | undefined;
  let refusal: HistoryError | undefined;

  socket.on('error', hangUp);
  socket.on('close', () => {
    clearTimeout(deadline);
    receive(refusal);
  });
  onJsonLines(socket, FRAME_BYTES, (value) => {
    const frame = Line.safeParse(value).data;
    if (frame?.challenge !== hello.challenge || frame.session !== session) return hangUp();
    // The file may have been swapped between the checks and the connection.
    if (incarnation === undefined && identifySocket(path) !== identity) return hangUp();
    if ('refused' in frame) {
      refusal = limitReached(frame);
      return hangUp();
    }
    incarnation ??= frame.incarnation;
    if (frame.incarnation !== incarnation) return hangUp();
    clearTimeout(deadline);
    receive(frame);
  });
  socket.write(`${JSON.stringify(hello)}\n`);
  return hangUp;
}

const asking = new Map<string, Promise<Answer>>();

/** Asks once which branch is selected. Calls that overlap share a request, so that a burst does not fill Pi's pool. */
export function ask(address: Address): Promise<Answer> {
  const answer =
    asking.get(address.path) ??
    new Promise<Answer>((settle) => {
      const hangUp = listen(address, 'page', (heard) => {
        settle(heard);
        hangUp();
      });
    }).finally(() => asking.delete(address.path));
  asking.set(address.path, answer);
  return answer;
}
