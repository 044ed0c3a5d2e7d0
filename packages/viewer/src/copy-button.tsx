import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useEffect, useState } from 'react';
import { messageOf } from './client.ts';
import { Warning } from './warning.tsx';

const CONFIRM_MS = 2500;

interface Props extends ComponentProps<'button'> {
  /** What is copied, such as `prompt`. */
  what: string;
  text(): string | Promise<string>;
  Icon?: LucideIcon;
}

/** Copies a text, and says whether it did. A page that is not on HTTPS or loopback has no clipboard, and so no button. */
export function CopyButton({ what, text, Icon = Copy, children, ...props }: Props) {
  const [outcome, setOutcome] = useState<{ isCopied?: boolean; error?: string }>({});
  useEffect(() => {
    const timer = outcome.isCopied ? setTimeout(() => setOutcome({}), CONFIRM_MS) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);
  if (!isSecureContext) return null;

  function copy(): void {
    // Safari allows a write only during the click, so the item holds a promise.
    const blob = Promise.resolve(text()).then((whole) => new Blob([whole], { type: 'text/plain' }));
    Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })])]).then(
      () => setOutcome({ isCopied: true }),
      (error) => setOutcome({ error: `The ${what} was not copied. ${messageOf(error)}` }),
    );
  }
  return (
    <>
      <button
        type="button"
        className="icon"
        aria-label={`Copy ${what}`}
        title={`Copy ${what}`}
        onClick={copy}
        {...props}
      >
        {outcome.isCopied ? <Check /> : <Icon />}
        {children}
      </button>
      <span className="unseen" aria-live="polite">
        {outcome.isCopied && `The ${what} was copied.`}
      </span>
      <Warning text={outcome.error} />
    </>
  );
}
