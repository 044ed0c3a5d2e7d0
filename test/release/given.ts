// The names that a code sample may use without declaring them. A sample imports whatever a package exports, so none of that is here.
import type { Entry, Reader, Session, SessionRef } from '@turntail/core';
import type { Feed } from '@turntail/feed';
import type { CreateWriter } from '@turntail/testing';

declare global {
  // As docs/api.md introduces them.
  const reader: Reader;
  const readers: Reader[];
  const id: string;
  const feed: Feed;

  // The host's own.
  const myWriter: CreateWriter;
  const token: string;
  function draw(state: unknown): void;
  function mayRead(request: Request, session: Partial<Session>): boolean;
  function isSignedIn(request: Request): boolean;
  function serveOwnFile(request: Request): Promise<Response>;
  function projectsOf(request: Request): (string | undefined)[];
  function paneThatOwns(ref: SessionRef, signal: AbortSignal): Promise<string>;
  function Messages(props: { entries: readonly Entry[]; status: string; onTop?: () => void }): null;
}
