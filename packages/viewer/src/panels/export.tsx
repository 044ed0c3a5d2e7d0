import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Download } from 'lucide-react';
import { useState } from 'react';
import { client, messageOf } from '../client.ts';
import { Warning } from '../warning.tsx';
import { Panel } from './panel.tsx';

const FORMATS = [
  ['md', 'Markdown', 'To read or share'],
  ['json', 'JSON', 'One document, for programs'],
  ['ndjson', 'NDJSON', 'One entry a line, for pipelines'],
] as const;

/** A browser reads the file some time after the click, and does not say when. */
const KEEP_FILE_MS = 60_000;

/** A plain link to the route could not carry the token. */
async function save(response: Response): Promise<string> {
  const download = /filename="(.+)"/.exec(response.headers.get('Content-Disposition') ?? '')?.[1] ?? 'session';
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
  return download;
}

/** Downloads the session, in the view that is open. */
export function ExportPanel({ session, view }: { session: SessionName; view?: View }) {
  const [{ status, error }, setOutcome] = useState<{ status?: string; error?: string }>({});
  async function download(format: (typeof FORMATS)[number][0]): Promise<void> {
    setOutcome({ status: 'Reading the session…' });
    try {
      setOutcome({ status: `Downloaded ${await save(await client.export(session, { format, view, whole: true }))}` });
    } catch (thrown) {
      setOutcome({ error: `The session was not exported. ${messageOf(thrown)}` });
    }
  }

  return (
    <Panel title="Export">
      <div className="export">
        <p>
          {view ? 'The conversation, without tool calls.' : 'The full history, with tool calls, diffs and output.'} Long
          texts are whole, and the file says where an image, or what the agent did not store, is left out. Subagents
          have exports of their own. It may hold secrets, so read it before you share it.
        </p>
        {FORMATS.map(([format, name, purpose]) => (
          <button type="button" key={format} onClick={() => download(format)}>
            <span>
              <b>{name}</b> <span className="meta">{purpose}</span>
            </span>
            <Download />
          </button>
        ))}
        <p className="meta" role="status">
          {status}
        </p>
      </div>
      <Warning text={error} />
    </Panel>
  );
}
