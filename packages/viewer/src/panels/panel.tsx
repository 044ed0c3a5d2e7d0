import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';

/** Where a panel covers the session, following one of its links must close it. */
export const isCovering = (): boolean => matchMedia('(max-width: 1100px)').matches;

/** A column beside the session. It takes the focus, and gives it back when it closes. */
export function Panel({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const aside = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    (aside.current?.querySelector('input') ?? aside.current)?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <aside ref={aside} aria-label={title} tabIndex={-1}>
      <header>
        <h2>{title}</h2>
        <button type="button" className="icon" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </header>
      {children}
    </aside>
  );
}
