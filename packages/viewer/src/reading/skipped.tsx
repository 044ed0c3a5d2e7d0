import type { Page } from '@turntail/core';

/** Says what the reader skipped on the way to the entries that are shown. */
export function Skipped({ diagnostics }: { diagnostics?: Readonly<Page['diagnostics']> }) {
  if (!diagnostics?.length) return null;
  return (
    <p className="warning" role="note">
      Skipped while reading: {diagnostics.map(({ code, count }) => `${code.replaceAll('_', ' ')} ×${count}`).join(', ')}
    </p>
  );
}
