import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import type { Redact } from '../model/options.ts';
import type { Session } from '../model/session.ts';
import { cleanUsage } from '../model/usage.ts';
import type { Description } from '../provider/draft.ts';
import { clipId } from './entry.ts';
import { redacted } from './redact.ts';
import { clipText, oneLine, PATH_BYTES } from './text.ts';

const TITLE_BYTES = 200;

/** A session as hosts see it, built field by field. */
export function toSession(provider: string, described: Description, redact?: Redact): Session {
  const found = redact ? redacted(described, redact) : described;
  const line = (text: string | undefined) => oneLine(text ?? '', TITLE_BYTES) || undefined;
  const git = defined({ branch: line(found.git?.branch), commit: line(found.git?.commit) });
  const name = (text: string | undefined) => (text ? clipText(text, PATH_BYTES) : undefined);
  return defined({
    provider,
    id: found.id,
    resumeId: found.resumeId === found.id ? undefined : name(found.resumeId),
    cwd: name(found.cwd),
    title: line(found.title),
    createdAt: isoTime(found.createdAt),
    updatedAt: isoTime(found.updatedAt) ?? new Date(0).toISOString(),
    archived: found.archived || undefined,
    parent: name(found.parent),
    parentCall: found.parentCall ? clipId(found.parentCall) : undefined,
    agent: line(found.agent),
    forkedFrom: name(found.forkedFrom),
    git: git.branch || git.commit ? git : undefined,
    usage: cleanUsage(found.usage),
    problem: found.problem,
  });
}
