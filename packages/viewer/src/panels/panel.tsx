import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { isFocusLost } from '../focus.ts';
import { closePanel } from '../route.tsx';
import { useIsPhone } from '../use-is-phone.ts';

/** A column beside the session, or on a phone a dialog over it. It takes the focus, and gives it back on closing. */
export function Panel({ title, children }: { title: string; children: ReactNode }) {
  const panel = useRef<HTMLDivElement>(null);
  const [opener] = useState(() => document.activeElement);
  const aria = {
    'aria-label': title,
    ...(useIsPhone() ? { role: 'dialog', 'aria-modal': true } : { role: 'complementary' }),
  };
  useEffect(() => {
    (panel.current?.querySelector('input') ?? panel.current)?.focus();
    return () => {
      if (isFocusLost() && opener instanceof HTMLElement) opener.focus();
      // The opener may have been in a panel that this one replaced.
      if (isFocusLost()) document.getElementById('entries')?.focus();
    };
  }, [opener]);

  return (
    <div ref={panel} className="panel" tabIndex={-1} {...aria}>
      <div className="head">
        <h2>{title}</h2>
        <button type="button" className="icon" aria-label="Close" onClick={closePanel}>
          <X />
        </button>
      </div>
      {children}
    </div>
  );
}
