import { X } from 'lucide-react';
import { type ComponentProps, createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';
import { isFocusLost } from '../focus.ts';
import { Link } from '../route.tsx';
import { useIsPhone } from '../use-is-phone.ts';

/** Closes the panel that is open. */
export const ClosePanel = createContext(() => {});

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
        <button type="button" className="icon" aria-label="Close" onClick={use(ClosePanel)}>
          <X />
        </button>
      </div>
      {children}
    </div>
  );
}

/** A link to an entry. It closes its panel where that covers the session. */
export function PanelLink(props: ComponentProps<typeof Link>) {
  const close = use(ClosePanel);
  return <Link {...props} onClick={useIsPhone() ? close : undefined} />;
}
