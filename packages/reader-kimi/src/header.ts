import { checkUnwritten, type Journal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import type { KimiRecord } from './records.ts';
import { imported, unknown } from './refusals.ts';
import { agentAt, isImported } from './session.ts';

const PROTOCOLS = ['1.4', '1.5'];
const HEADER_BYTES = 4096;

/** Whether a journal's header has been written yet. It throws unless the protocol is one that we read. */
export async function checkHeader(journal: Journal<KimiRecord>, scan: Scan): Promise<boolean> {
  if (isImported(agentAt(journal.path))) throw imported();
  const observing = { ...quietScan(scan), observe: scan.observe };
  for await (const { record, end } of journal.forward(observing, { end: HEADER_BYTES })) {
    // Lines that end in a bare CR are one unfinished line, which would read as an empty session.
    const endsLine = /^\r?(\n|$)/.test(journal.bytes(end, Math.min(end + 2, journal.size)).toString());
    if (record.type !== 'metadata' || !endsLine) break;
    const version = record.protocol_version;
    if (PROTOCOLS.includes(version)) return true;
    if (version === '1.0') throw imported();
    throw unknown(/^\d{1,3}\.\d{1,3}$/.test(version) ? `protocol ${version}` : 'a new protocol');
  }
  checkUnwritten(journal, 'Kimi Code journal', 'it does not start with a line of metadata. Check the path.');
  return false;
}
