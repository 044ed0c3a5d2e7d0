// Which call launched which subagent. 1.x names the subagent in its call at once, and 2.x only when the call has ended.
// Until then the subagent is known by its title, which is the call's description, and by when it was created.
import { type Description, quietScan, type Scan } from '@turntail/core/provider';
import { type Decoded, decode } from './decode.ts';
import { LaunchInput, type ToolPart } from './records.ts';
import type { StoredMessage } from './rows.ts';
import { idOf, nameOf, subagentOf } from './tools.ts';

/** What is needed of a subagent's session. */
export type Child = Pick<Description, 'id' | 'title' | 'createdAt' | 'agent'>;

const callsIn = (decoded: Decoded | undefined): ToolPart[] =>
  decoded?.parts.filter((part) => part.type === 'tool') ?? [];

const inputOf = ({ state }: ToolPart) => LaunchInput.safeParse(state.input).data;

/** The calls of a message that may have launched a subagent, and do not name one. */
export const unlinkedIn = (decoded: Decoded | undefined): ToolPart[] =>
  callsIn(decoded).filter((call) => nameOf(call) === 'subagent' && !subagentOf(call.state));

/** Writes each call's subagent into it. Calls that share a description cannot be told apart, and stay as they are. */
export function link(calls: readonly ToolPart[], children: readonly Child[]): void {
  const titles = calls.map((call) => inputOf(call)?.description);
  const oldestFirst = children.toSorted((a, b) => Number(a.createdAt) - Number(b.createdAt));
  for (const [index, { time, state }] of calls.entries()) {
    const title = titles[index];
    if (!title || titles.indexOf(title) !== titles.lastIndexOf(title)) continue;
    const { created = Infinity, completed = Infinity } = time ?? {};
    const isMeanwhile = ({ createdAt }: Child) => Number(createdAt) >= created && Number(createdAt) <= completed;
    const child = oldestFirst.find((child) => child.title === title && isMeanwhile(child));
    if (child) state.metadata = { ...state.metadata, sessionID: child.id };
  }
}

/** The call that launched a subagent and the kind that it asked for, from its parent's messages of that time. */
export function launchOf(
  child: Child,
  messages: Iterable<StoredMessage>,
  scan: Scan,
): Pick<Description, 'parentCall' | 'agent'> | undefined {
  for (const stored of messages) {
    const decoded = decode(stored, quietScan(scan));
    link(unlinkedIn(decoded), [child]);
    const call = callsIn(decoded).find(({ state }) => subagentOf(state) === child.id);
    if (!call) continue;
    const input = inputOf(call);
    return { parentCall: idOf(call), agent: child.agent ?? input?.agent ?? input?.subagent_type };
  }
  return undefined;
}
