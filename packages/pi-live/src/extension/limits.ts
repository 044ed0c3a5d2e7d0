/** What the extension keeps to. A frame of more than 1 MiB is never sent, whatever these say. */
export interface Limits {
  /** How often subscribers are sent what has changed. Default 250. */
  intervalMs: number;
  /** Default 8. */
  subscriptions: number;
  /** Page requests that are being answered. Default 8. */
  pages: number;
  /** Connections that have not yet said what they want. Default 16. */
  handshakes: number;
  /** How long a connection that does not subscribe may last, whatever it sends. Default 1000. */
  handshakeMs: number;
  /** Connections of all kinds. Default 32. */
  sockets: number;
  /** Calls in the unfinished reply. Default 64. */
  tools: number;
  /** Those calls together, as serialized. Default 504 KiB. */
  toolBytes: number;
}

/** The limits of the extension that `turntail pi install` installs. */
export const DEFAULT_LIMITS: Limits = {
  intervalMs: 250,
  subscriptions: 8,
  pages: 8,
  handshakes: 16,
  handshakeMs: 1000,
  sockets: 32,
  tools: 64,
  toolBytes: 504 * 1024,
};
