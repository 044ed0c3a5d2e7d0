import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { type ComponentProps, type MouseEvent, useMemo, useSyncExternalStore } from 'react';

/** What the address shows. `at` is an entry's id, or a hit's anchor, and `call` the call to open there. */
export interface Route {
  session?: SessionName;
  view?: View;
  at?: string;
  call?: string;
}

function hrefOf({ session, view, at, call }: Route): string {
  const query = Object.entries({ provider: session?.provider, id: session?.id, view, at, call }).filter(
    (pair): pair is [string, string] => Boolean(pair[1]),
  );
  return session ? `/?${new URLSearchParams(query)}` : '/';
}

/** Shows a route, and adds it to the browser's history. */
export function navigate(route: Route): void {
  history.pushState(Date.now(), '', hrefOf(route));
  dispatchEvent(new PopStateEvent('popstate'));
}

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

/** The current route. Its session is the same object for as long as it is the same. */
export function useRoute(): Route {
  const query = new URLSearchParams(useSyncExternalStore(subscribe, () => location.search));
  const [provider, id] = [query.get('provider'), query.get('id')];
  const session = useMemo(() => (provider && id ? { provider, id } : undefined), [provider, id]);
  return {
    session,
    view: query.get('view') === 'conversation' ? 'conversation' : undefined,
    at: query.get('at') ?? undefined,
    call: query.get('call') ?? undefined,
  };
}

/** Tells one visit from the next, so that following a link again goes back to its place. */
export const useVisit = (): unknown => useSyncExternalStore(subscribe, () => history.state);

/** A link within the page, which can also be opened in a new tab. */
export function Link({ to, onClick, ...props }: { to: Route } & ComponentProps<'a'>) {
  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(to);
    onClick?.(event);
  };
  return <a {...props} href={hrefOf(to)} onClick={follow} />;
}
