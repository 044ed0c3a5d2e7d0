import { resolve } from 'node:path';
import { defaultAgentFolder, installExtension, removeExtension } from '@turntail/pi-live';
import type { Command } from 'commander';
import type { WithContext } from '../context.ts';
import { plainLine } from '../terminal.ts';

/** Adds `turntail pi install` and `turntail pi remove`, the only commands that write to an agent's folder. */
export function addPi(program: Command, withContext: WithContext): void {
  const pi = program.command('pi').description("manage the extension that streams Pi's unfinished replies");

  const add = (name: string, description: string, change: (folder: string) => Promise<string[]>) =>
    pi
      .command(name)
      .description(description)
      .argument('[agent-folder]', 'by default $PI_CODING_AGENT_DIR, or ~/.pi/agent')
      .option('--home <dir>', 'look in this home folder, and ignore the environment')
      .action((given: string | undefined, flags: { home?: string }) =>
        withContext(flags, async ({ cwd, env, out }) => {
          const usual = flags.home ? defaultAgentFolder({}, resolve(cwd, flags.home)) : defaultAgentFolder(env);
          for (const line of await change(resolve(cwd, given ?? usual))) await out.print(plainLine(line));
        }),
      );

  add('install', "copy the extension into Pi's agent folder", async (folder) => [
    `Installed ${await installExtension(folder)}. In a Pi that is running, type /reload.`,
    'Streamed text is shown before other extensions can redact it.',
  ]);
  add('remove', "take the extension out of Pi's agent folder", async (folder) => {
    const path = await removeExtension(folder);
    return [path ? `Removed ${path}. In a Pi that is running, type /reload.` : `It is not installed in ${folder}.`];
  });
}
