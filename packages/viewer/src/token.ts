// The token comes in a link's fragment. A cookie would go to every port on this host, and storage belongs to this origin alone.
const KEY = 'turntail-token';

const bearing = (token: string | null) => ({ Authorization: `Bearer ${token}` });

/** The headers that let a request in. */
export const credentials = (): Record<string, string> => bearing(localStorage.getItem(KEY));

/** Stores the address's token if the server accepts it, so that an old bookmark cannot lock the page out. Says if it is new. */
async function takeToken(): Promise<boolean> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return false;
  const answer = await fetch('/api/token', { headers: bearing(token) }).catch(() => undefined);
  // Without an answer the token stays in the address, for a reload to try again.
  if (!answer) return false;
  history.replaceState(history.state, '', location.pathname + location.search);
  if (!answer.ok || token === localStorage.getItem(KEY)) return false;
  localStorage.setItem(KEY, token);
  return true;
}

/** Takes the token of the link that opened the page. A later one, here or in another tab, starts the page again at its place. */
export async function followTokens(): Promise<void> {
  addEventListener('hashchange', async () => (await takeToken()) && location.reload());
  addEventListener('storage', ({ key }) => key === KEY && location.reload());
  await takeToken();
}
