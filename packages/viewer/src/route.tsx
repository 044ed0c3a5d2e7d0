import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { type ComponentProps, type MouseEvent, useMemo, useSyncExternalStore } from 'react';

/** What the address shows. `at` is an entry's id, or a hit's anchor. */
export interface Route {
  session?: SessionName;
  view?: View;
  at?: string;
}

function hrefOf({ session, view, at }: Route): string {
  const query = Object.entries({ ...session, view, at }).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return session ? `/?${new URLSearchParams(query)}` : '/';
}

/** Shows a route, and adds it to the browser's history. */
export function navigate({ session, ...rest }: Route): void {
  history.pushState(null, '', hrefOf({ ...rest, session: session && { provider: session.provider, id: session.id } }));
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
  };
}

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
