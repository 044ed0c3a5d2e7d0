import type { ReactNode } from 'react';

const NAMES: Record<string, string> = {
  text: 'the rest of the text',
  tools: 'some calls',
  blocks: 'some content',
  image: 'an image',
  attachment: 'an attachment',
  input: 'part of the input',
  output: 'the rest of the output',
  diff: 'the rest of the diff',
  changes: 'some files',
};

/** Says what was left out of an entry or a call. */
export function Omitted({ parts, children }: { parts?: string[]; children?: ReactNode }) {
  if (!parts?.length) return null;
  return (
    <div className="omissions">
      <small className="omitted">Not shown: {parts.map((part) => NAMES[part] ?? part).join(', ')}</small>
      {children}
    </div>
  );
}
