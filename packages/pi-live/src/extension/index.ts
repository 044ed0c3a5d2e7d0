import { defaultAgentFolder, socketPath } from '../socket-file.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import type { Context, Pi } from './pi.ts';
import { Reply } from './reply.ts';
import { serve } from './server.ts';

export type { Limits } from './limits.ts';

/** Makes the extension. A host that needs other limits exports the result from an extension file of its own. */
export function createExtension(options: Partial<Limits> = {}): (pi: Pi) => void {
  const limits = { ...DEFAULT_LIMITS, ...options };
  return (pi) => {
    let reply: Reply | undefined;
    let incomplete = false;
    let stop: (() => void) | undefined;

    function open({ sessionManager }: Context): Promise<() => void> {
      const id = sessionManager.getSessionId();
      const path = socketPath(defaultAgentFolder(), id);
      if (!path) throw new Error("The path of Pi's agent folder is too long to hold a socket.");
      const stored = () => ({ leaf: sessionManager.getLeafId(), incomplete });
      // Pi stores a response before its calls run. Holding the leaf back keeps it from being shown twice meanwhile.
      const live = () => (reply ? { leaf: reply.after, incomplete, reply: reply.export() } : stored());
      return serve(path, { id, stored, live }, limits);
    }

    function close(): void {
      stop?.();
      stop = reply = undefined;
    }

    pi.on('session_start', async (_event, context) => {
      close();
      incomplete = !context.isIdle();
      // Without a file there is no session to follow, and Windows has no private sockets.
      if (!context.sessionManager.getSessionFile() || process.platform === 'win32') return;
      try {
        stop = await open(context);
      } catch (error) {
        context.ui.notify(`Turntail cannot follow this session live. ${(error as Error).message}`, 'warning');
      }
    });
    pi.on('session_shutdown', close);
    pi.on('session_tree', () => {
      [reply, incomplete] = [undefined, false];
    });

    pi.on('message_start', ({ message }, { sessionManager }) => {
      if (message.role === 'assistant') [reply, incomplete] = [new Reply(sessionManager.getLeafId(), limits), false];
    });
    pi.on('message_update', ({ message }) => {
      if (message.role === 'assistant') reply?.stream(message);
    });

    pi.on('tool_execution_start', (call, { sessionManager }) => {
      const stored = sessionManager.getLeafEntry()?.message;
      if (stored?.role === 'assistant') reply?.adopt(stored);
      reply?.start(call);
    });
    pi.on('tool_execution_update', (call) => reply?.report(call.toolCallId, 'pending', call.partialResult));
    pi.on('tool_execution_end', (call) => reply?.report(call.toolCallId, call.isError ? 'error' : 'ok', call.result));

    pi.on('turn_end', ({ message }) => {
      [reply, incomplete] = [undefined, message.stopReason === 'aborted' || message.stopReason === 'error'];
    });
    pi.on('agent_end', () => {
      incomplete ||= reply !== undefined;
      reply = undefined;
    });
  };
}

/** The extension that Pi loads. */
export default createExtension();
