import { createClient } from '@turntail/http/client';

const KEY = 'turntail-token';

// A cookie would go to every port on this host, and storage belongs to this origin alone.
function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  localStorage.setItem(KEY, token);
  history.replaceState(null, '', location.pathname + location.search);
}
takeToken();
addEventListener('hashchange', takeToken);

/** The page's way to its server, with the token from the link that opened it. */
export const client = createClient({
  baseUrl: '/api',
  headers: () => ({ Authorization: `Bearer ${localStorage.getItem(KEY)}` }),
});
