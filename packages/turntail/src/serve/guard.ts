import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';

/** Whether a request comes from the viewer's own origin. Another name for this address is how DNS rebinding looks. */
export function isFromOwnOrigin({ headers }: Request, names: readonly string[]): boolean {
  const [host, origin] = [headers.get('Host')?.toLowerCase() ?? '', headers.get('Origin')];
  const name = host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  const isOwn = name === 'localhost' || isIP(name) !== 0 || names.some((known) => known.toLowerCase() === name);
  return isOwn && (origin === null || origin === `http://${host}` || origin === `https://${host}`);
}

const digest = (text: string) => createHash('sha256').update(text).digest();

/** Whether a request bears the token. */
export const hasToken = ({ headers }: Request, token: string): boolean =>
  timingSafeEqual(digest(headers.get('Authorization') ?? ''), digest(`Bearer ${token}`));
