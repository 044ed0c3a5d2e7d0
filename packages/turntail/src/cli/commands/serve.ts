import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { type Command, InvalidArgumentError } from 'commander';
import { addCommand, type CommonFlags, type Context, type WithContext } from '../context.ts';

type Flags = CommonFlags & { port: number; host: string; allowHost?: string[]; images?: boolean };

const LOOPBACK = '127.0.0.1';

/** Adds `turntail serve`. */
export function addServe(program: Command, withContext: WithContext): void {
  addCommand(program, 'serve', 'show every session in a browser, live')
    .option('--port <number>', 'the port; 0 takes a free one', parsePort, 4747)
    .option('--host <address>', 'the address to listen on', LOOPBACK)
    .option('--allow-host <name...>', "other names that it is reached by, such as a tunnel's")
    .option('--images', 'also show the images of prompts and results')
    .action((flags: Flags) => withContext(flags, (context) => serve(context, flags), { images: flags.images }));
}

async function serve({ readers, env, out, err, signal }: Context, flags: Flags): Promise<void> {
  // The other commands start sooner without the server's code.
  const { startServer } = await import('../../serve/server.ts');
  const token = env.TURNTAIL_TOKEN || randomBytes(24).toString('base64url');
  const assets = fileURLToPath(new URL('viewer', import.meta.url));
  // To Node, an empty host means every address.
  const host = flags.host || LOOPBACK;
  const { link, close } = await startServer({ readers, assets, token, host, port: flags.port, names: flags.allowHost });
  try {
    if (host !== LOOPBACK) await err.print('This is plain HTTP: anyone on the network between can read it.');
    await out.print(flags.json ? JSON.stringify({ link }) : `Open ${link}\nPress Ctrl+C to stop.`);
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    close();
  }
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}
