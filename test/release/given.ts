// The names that a code sample may use without declaring them, because the prose around it supplies them.
import type { Entry, Reader, Session, SessionRef } from '@turntail/core';
import type { Position, Scan, Settings } from '@turntail/core/provider';
import type { Feed } from '@turntail/feed';
import type { CreateWriter } from '@turntail/testing';
import type { History } from 'turntail';

declare global {
  const reader: Reader;
  const readers: Reader[];
  const history: History;
  const feed: Feed;
  const id: string;
  const cwd: string;
  const since: string | undefined;
  const signal: AbortSignal;
  let entries: readonly Entry[];

  const claude: typeof import('@turntail/reader-claude').claude;
  const createHandler: typeof import('@turntail/http').createHandler;
  const createClient: typeof import('@turntail/http/client').createClient;
  const createFeed: typeof import('@turntail/feed').createFeed;
  const applyUpdate: typeof import('@turntail/feed').applyUpdate;
  const applySessionsUpdate: typeof import('@turntail/feed').applySessionsUpdate;
  const createStore: typeof import('@turntail/feed/client').createStore;
  const exportSession: typeof import('@turntail/export').exportSession;

  // What a provider is handed.
  const settings: Settings;
  const root: string;
  const scan: Scan;
  const from: Position | undefined;

  // As much of Electron as its recipe uses. The package itself downloads a browser.
  const electron: {
    app: { whenReady(): Promise<void> };
    protocol: {
      registerSchemesAsPrivileged(schemes: { scheme: string; privileges: Record<string, boolean> }[]): void;
      handle(scheme: string, handler: (request: Request) => Promise<Response>): void;
    };
  };

  // The host's own.
  const myWriter: CreateWriter;
  const token: string;
  function draw(state: unknown): void;
  function mayRead(request: Request, session: Partial<Session>): boolean;
  function isSignedIn(request: Request): boolean;
  function serveOwnFile(request: Request): Promise<Response>;
  function projectsOf(request: Request): (string | undefined)[];
  function paneThatOwns(ref: SessionRef, signal: AbortSignal): Promise<string>;
  function useSyncExternalStore<T>(subscribe: (changed: () => void) => () => void, snapshot: () => T): T;
  function Messages(props: { entries: readonly Entry[]; status: string; onTop?: () => void }): null;
}
