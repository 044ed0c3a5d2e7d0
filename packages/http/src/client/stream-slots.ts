// Over HTTP/1.1 a browser has six sockets to a host, for all its windows together, and a stream occupies one for good.
// The windows of an origin therefore share a few slots, which are Web Locks. A client without a slot polls.

/** As much of a browser as is needed, so that the client also runs where there is none. */
interface Browser {
  document?: unknown;
  navigator?: {
    locks?: {
      request(name: string, options: { ifAvailable: true }, hold: (lock: unknown) => unknown): Promise<unknown>;
    };
  };
}

/** Takes one of `count` slots, and returns the function that frees it. Undefined if none is free. */
export async function takeStreamSlot(count: number): Promise<(() => void) | undefined> {
  const { document, navigator } = globalThis as Browser;
  if (count === 0) return undefined;
  if (!document || count === Infinity) return () => undefined;
  // A page that is not a secure context has no locks, and so cannot know how many streams are open.
  const locks = navigator?.locks;
  for (let slot = 0; locks && slot < count; slot++) {
    const free = await new Promise<(() => void) | undefined>((resolve) => {
      const hold = (lock: unknown) => (lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined));
      // A sandboxed frame is refused any lock.
      locks.request(`turntail-stream-${slot}`, { ifAvailable: true }, hold).catch(() => resolve(undefined));
    });
    if (free) return free;
  }
  return undefined;
}
