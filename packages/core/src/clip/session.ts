import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import type { Session } from '../model/session.ts';
import { cleanUsage } from '../model/usage.ts';
import type { Description } from '../provider/contract.ts';
import { clipText, oneLine } from './text.ts';

const TITLE_BYTES = 200;

const PATH_BYTES = 4096;

/** A session as hosts see it, built field by field. */
export function toSession(provider: string, found: Description): Session {
  const name = (text: string | undefined) => (text ? clipText(text, PATH_BYTES) : undefined);
  return defined({
    provider,
    id: found.id,
    resumeId: found.resumeId === found.id ? undefined : name(found.resumeId),
    cwd: name(found.cwd),
    title: oneLine(found.title ?? '', TITLE_BYTES) || undefined,
    createdAt: isoTime(found.createdAt),
    updatedAt: isoTime(found.updatedAt) ?? new Date(0).toISOString(),
    archived: found.archived || undefined,
    parent: name(found.parent),
    usage: cleanUsage(found.usage),
    problem: found.problem,
  });
}
