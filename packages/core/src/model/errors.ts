/** Why a call failed. Later releases may add codes. */
export type ErrorCode =
  | 'unknown_provider'
  | 'invalid_argument'
  | 'not_found'
  | 'ambiguous'
  | 'access_denied'
  | 'unsupported_format'
  | 'corrupt'
  | 'too_large'
  | 'busy'
  | 'limit_reached'
  | 'cursor_invalid'
  | 'cursor_expired'
  | 'cursor_stale';

// A registered symbol is the same in every copy of this package.
const BRAND = Symbol.for('turntail.HistoryError');

/**
 * Apart from an abort, the only error that the library throws. Its message names the cause and what to do.
 * `instanceof` holds across two copies of core.
 */
export class HistoryError extends Error {
  override readonly name = 'HistoryError';
  readonly code: ErrorCode;
  /** Set on a listing's problem with a side file, which costs no session: the file's name. */
  declare readonly sideFile?: string;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, BRAND, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): value is HistoryError {
    return typeof value === 'object' && value !== null && BRAND in value;
  }
}

/** A caller's value, made short and printable for a message. */
export function quote(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  if (typeof value !== 'string') return typeof value === 'function' ? 'a function' : String(value);
  const short = value.length > 200 ? `${value.slice(0, 200)}…` : value;
  return `"${short.toWellFormed().replace(/\p{Cc}/gu, '\uFFFD')}"`;
}

/** Runs a read again if the store moved under it, which a second look nearly always settles. */
export async function retryWhenBusy<T>(read: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (attempt === 3 || !(error instanceof HistoryError) || error.code !== 'busy') throw error;
    }
  }
}

/** The error for a session that has gone since it was opened. `agent` is the provider's name. */
export const sessionDeleted = (agent: string, id: string): HistoryError =>
  new HistoryError('not_found', `${agent} session ${quote(id)} has been deleted or moved away.`);
