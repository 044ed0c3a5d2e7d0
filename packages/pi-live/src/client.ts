import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import type { Json } from '@turntail/core';
import * as z from 'zod/mini';
import { onJsonLines } from './lines.ts';
import { FRAME_BYTES, type Frame, type Hello, PROTOCOL, type Snapshot } from './protocol.ts';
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

const FrameSchema: z.ZodMiniType<Frame> = z.object({
  protocol: z.literal(PROTOCOL),
  session: z.string(),
  challenge: z.string(),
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
 * Passes on Pi's snapshots, and then undefined once the connection is over, for whatever reason. A frame that fails a
 * check ends it. It gives the function that hangs up.
 */
export function listen(
  { path, identity, session }: Address,
  type: Hello['type'],
  receive: (snapshot: Snapshot | undefined) => void,
): () => void {
  const hello: Hello = { protocol: PROTOCOL, type, session, challenge: randomUUID() };
  const socket = connect(path);
  const hangUp = (): void => void socket.destroy();
  const deadline = setTimeout(hangUp, ANSWER_MS);
  let incarnation: string | undefined;

  socket.on('error', hangUp);
  socket.on('close', () => {
    clearTimeout(deadline);
    receive(undefined);
  });
  onJsonLines(socket, FRAME_BYTES, (value) => {
    const frame = FrameSchema.safeParse(value).data;
    if (frame?.challenge !== hello.challenge || frame.session !== session) return hangUp();
    // The file may have been swapped between the checks and the connection.
    const isSamePi = incarnation === undefined ? identifySocket(path) === identity : frame.incarnation === incarnation;
    if (!isSamePi) return hangUp();
    incarnation = frame.incarnation;
    clearTimeout(deadline);
    receive(frame);
  });
  socket.write(`${JSON.stringify(hello)}\n`);
  return hangUp;
}

const asking = new Map<string, Promise<Snapshot | undefined>>();

/** Asks once which branch is selected. Calls that overlap share a request, so that a burst does not fill Pi's pool. */
export function ask(address: Address): Promise<Snapshot | undefined> {
  const answer =
    asking.get(address.path) ??
    new Promise<Snapshot | undefined>((settle) => {
      const hangUp = listen(address, 'page', (snapshot) => {
        settle(snapshot);
        hangUp();
      });
    }).finally(() => asking.delete(address.path));
  asking.set(address.path, answer);
  return answer;
}
