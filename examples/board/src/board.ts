import { applySessionsUpdate, type Session, type SessionsSubscription } from 'turntail';

const COLUMNS = { waiting: 'Needs you', working: 'Working', idle: 'Done' };
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

/** A store's text must not reach the terminal as an escape sequence. */
const plain = (text: string): string => text.replace(/\p{Cc}/gu, ' ');
/** A desktop notification in terminals that have them, and the bell in all. */
const notification = (text: string): string => `\x1b]9;${plain(text)}\x1b\\\x07`;

function card({ provider, id, title = id, latest, problem }: Session): string {
  const state = problem ?? latest?.waitingFor ?? latest?.outcome;
  return `  ${provider}: ${title}${state ? ` (${state})` : ''}${latest?.text ? ` > ${latest.text}` : ''}`;
}

/** Draws the board at each update, and notifies of each finish, failure and wait. */
export async function showBoard(updates: SessionsSubscription, terminal: { write(text: string): void }): Promise<void> {
  let sessions: readonly Session[] = [];
  for await (const update of updates) {
    sessions = applySessionsUpdate(sessions, update);
    const lines = Object.entries(COLUMNS).flatMap(([activity, heading]) => [
      heading,
      ...sessions.filter(({ latest }) => (latest?.activity ?? 'idle') === activity).map(card),
    ]);
    lines.push(...update.problems.map(({ message }) => message));
    terminal.write(`${CLEAR_SCREEN}${lines.map(plain).join('\n')}\n`);

    for (const { provider, id, kind } of (update.type === 'change' && update.events) || []) {
      const session = sessions.find((each) => each.provider === provider && each.id === id);
      terminal.write(notification(`${kind}: ${session?.title ?? id}`));
    }
  }
}
