import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { type ComponentProps, type MouseEvent, useMemo, useSyncExternalStore } from 'react';
import { useIsPhone } from './use-is-phone.ts';

/** What the main pane shows: a session, the usage page, or with neither the board. */
export interface Destination {
  session?: SessionName;
  page?: 'usage';
  view?: View;
  /** An entry's id, or a hit's anchor. */
  at?: string;
  /** The call to open there. */
  call?: string;
  /** The query whose matches are marked there. */
  mark?: string;
}

/** All that the address holds, so that Back, a reload and a copied link bring it back. */
export interface Route extends Destination {
  panel?: 'turns' | 'activity' | 'search' | 'export';
  query?: string;
  scope?: string;
  /** Set if the search takes in tool calls. */
  tools?: string;
  /** The board's filter. */
  filter?: string;
  /** The usage page's period. */
  days?: string;
}

/** What the browser keeps with each step of its history. */
interface Step {
  /** Tells one visit to a destination from the next. It stays the same while panels open and close. */
  visit: number;
  /** Set on a step that did nothing but open a panel. */
  isPanel?: boolean;
}

const FIELDS = ['page', 'view', 'at', 'call', 'mark', 'panel', 'query', 'scope', 'tools', 'filter', 'days'] as const;
const PANELS: unknown[] = ['turns', 'activity', 'search', 'export'];

function hrefOf(route: Route): string {
  const query = new URLSearchParams(route.session && { provider: route.session.provider, id: route.session.id });
  for (const name of FIELDS) if (route[name]) query.set(name, route[name]);
  return query.size > 0 ? `/?${query}` : '/';
}

function routeOf(search: string): Route {
  const query = new URLSearchParams(search);
  const route: Route = Object.fromEntries(FIELDS.map((name) => [name, query.get(name) || undefined]));
  const [provider, id] = [query.get('provider'), query.get('id')];
  const session = provider && id ? { provider, id } : undefined;
  return {
    ...route,
    session,
    page: route.page === 'usage' && !session ? route.page : undefined,
    view: route.view === 'conversation' ? route.view : undefined,
    panel: (session ? PANELS.includes(route.panel) : route.panel === 'search') ? route.panel : undefined,
  };
}

function show(how: 'pushState' | 'replaceState', step: Step, route: Route): void {
  history[how](step, '', hrefOf(route));
  dispatchEvent(new PopStateEvent('popstate'));
}

if (!history.state) history.replaceState({ visit: Date.now() }, '');
const step = (): Step => history.state ?? { visit: 0 };

// Going back takes a moment, in which a second Escape must not go back again.
let isGoingBack = false;
addEventListener('popstate', () => {
  isGoingBack = false;
});

/** Changes the address without adding to the history, as for what is typed into a field. */
export const amend = (changes: Route): void =>
  show('replaceState', step(), { ...routeOf(location.search), ...changes });

/** Opens a panel, which Back closes again. */
export function openPanel(panel: Route['panel']): void {
  const route = routeOf(location.search);
  if (route.panel) amend({ panel });
  else show('pushState', { ...step(), isPanel: true }, { ...route, panel });
}

/** Closes the panel that is open, if one is. */
export function closePanel(): void {
  const route = routeOf(location.search);
  if (!route.panel || isGoingBack) return;
  if (step().isPanel) {
    isGoingBack = true;
    history.back();
  } else amend({ panel: undefined });
}

/** Goes to a route, and adds it to the browser's history. */
export const navigate = (route: Route): void => show('pushState', { visit: Date.now() }, route);

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

/** The current route. Its session is the same object for as long as it is the same. */
export function useRoute(): Route {
  const search = useSyncExternalStore(subscribe, () => location.search);
  const route = useMemo(() => routeOf(search), [search]);
  const session = useMemo(() => route.session, [route.session?.provider, route.session?.id]);
  return { ...route, session };
}

/** Tells one visit from the next, so that following a link again goes back to its place. */
export const useVisit = (): number => useSyncExternalStore(subscribe, () => step().visit);

/** A link within the page, which can also be opened in a new tab. The panel stays open, unless it would cover the destination. */
export function Link({ to, onClick, ...props }: { to: Destination & Pick<Route, 'scope'> } & ComponentProps<'a'>) {
  const { panel, query, scope, tools, filter } = useRoute();
  const keepsPanel = !useIsPhone() && to.session;
  const route = { filter, ...(keepsPanel && panel && { panel, query, scope, tools }), ...to };
  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    onClick?.(event);
    navigate(route);
  };
  return <a {...props} href={hrefOf(route)} onClick={follow} />;
}
