import {
  type ErrorCode,
  HistoryError,
  type Paged,
  type Reader,
  type Session,
  type SessionFilter,
  type SessionPage,
} from '@turntail/core';
import { readerSet } from '@turntail/core/internal';
import { withPublicMessage } from './errors.ts';

/**
 * Whether a request may see a session. Only `true` allows it. Of a session that cannot be read only `provider`, `id`
 * and `problem` are known, and a store that cannot be listed is asked about as such a session with an empty `id`.
 * A rule that throws only because a session has no `cwd` refuses that session.
 */
export type Authorize = (request: Request, session: Session) => boolean | Promise<boolean>;

/** A session that a request may see, and its reader. */
export interface Granted {
  reader: Reader;
  session: Session;
}

/** The stores as one request may see them. Routes reach sessions through nothing else. */
export interface Access {
  allows(session: Session): Promise<boolean>;
  /** A session that is refused is `not_found`, exactly as one that does not exist. */
  open(name: Pick<Session, 'provider' | 'id'>, signal?: AbortSignal): Promise<Granted>;
  /** Refused sessions are left out before the page is cut, so that `hasMore` and the cursor say nothing of them. */
  sessions(options?: SessionFilter & Paged): Promise<SessionPage>;
  /** Those of a listing's problems that the request may know of, with no local path in their messages. */
  problems(all: SessionPage['problems']): Promise<SessionPage['problems']>;
}

/** The error for a session that is missing or refused. */
const notFound = (): HistoryError => new HistoryError('not_found', 'No such session.');

/** What `authorize` is asked about in place of a session that cannot be read. */
const placeholder = (provider: string, id: string, problem: ErrorCode): Session => ({
  provider,
  id,
  updatedAt: new Date(0).toISOString(),
  problem,
});

/** Binds a host's readers and its rule to a request. `report` is told of a fault in the rule that fails no request. */
export function accessFor(
  request: Request,
  readers: readonly Reader[],
  authorize: Authorize,
  report: (error: unknown) => void,
): Access {
  let hasReported = false;

  async function allows(session: Session): Promise<boolean> {
    try {
      return (await authorize(request, session)) === true;
    } catch (error) {
      if (session.cwd !== undefined) throw error;
      // A missing session has no `cwd`. It must get the same answer as one that exists: 404 if the rule only trips over
      // that, and 500 if it fails for every session. Asking again with a `cwd` tells which, and the answer is not used.
      await authorize(request, { ...session, cwd: '/' });
      if (!hasReported) report(error);
      hasReported = true;
      return false;
    }
  }

  async function problems(all: SessionPage['problems']): Promise<SessionPage['problems']> {
    const visible: SessionPage['problems'] = [];
    for (const problem of all) {
      if (await allows(placeholder(problem.provider, '', problem.code))) visible.push(withPublicMessage(problem));
    }
    return visible;
  }

  return {
    allows,
    problems,

    async open({ provider, id }, signal = request.signal) {
      const reader = readers.find((candidate) => candidate.provider === provider);
      if (!reader) throw new HistoryError('unknown_provider', 'No such provider.');
      const session = await reader.session({ id }, { signal }).catch(async (error: unknown) => {
        // An error such as `corrupt` would reveal that the session exists.
        const isHidden = error instanceof HistoryError && !(await allows(placeholder(provider, id, error.code)));
        throw isHidden ? notFound() : error;
      });
      if (!(await allows(session))) throw notFound();
      return { reader, session };
    },

    async sessions(options) {
      const page = await readerSet(readers).sessions({ ...options, allows });
      return { ...page, problems: await problems(page.problems) };
    },
  };
}
