import type { Session } from '@turntail/core';
import type { SessionEvent } from '@turntail/feed/client';
import { Bell, BellOff } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { keyOf } from '../client.ts';
import { navigate, useRoute } from '../route.tsx';
import { labelOf, lastLineOf } from '../sessions/state.tsx';
import { useSetting } from '../use-setting.ts';
import { allSessions } from './use-sessions.ts';

const REFUSED = 'This browser does not allow notifications from this page. Its site settings can change that.';
const UNSUPPORTED = 'This browser shows no notifications from an open page.';

const isAllowed = () => 'Notification' in window && Notification.permission === 'granted';

function notify({ provider, id, kind }: SessionEvent, session: Session): void {
  const notification = new Notification(`${labelOf(kind, session)}: ${session.title ?? id}`, {
    body: lastLineOf(session),
    icon: '/icon.svg',
    // Every open tab hears of the event, and a shared tag makes one notification of theirs.
    tag: `${keyOf(session)} ${kind} ${session.updatedAt}`,
  });
  notification.addEventListener('click', () => {
    focus();
    navigate({ session: { provider, id } });
    notification.close();
  });
}

/** Notifies of each session that waits, fails or finishes. It gives the button that switches this on, and why that failed. */
export function useNotifications() {
  const { session: open } = useRoute();
  const [setting, setSetting] = useSetting('notifications', ['off', 'on']);
  const [error, setError] = useState<string>();
  const isOn = setting === 'on' && isAllowed();

  const onEvent = useEffectEvent((event: SessionEvent, session?: Session) => {
    const isInSight = open && keyOf(open) === keyOf(event) && !document.hidden && document.hasFocus();
    // A subagent's end is news only to its parent.
    if (!isOn || !session || isInSight || (session.parent && event.kind !== 'waiting')) return;
    try {
      notify(event, session);
    } catch {
      // Chrome on Android grants the permission, and then allows only a service worker to use it.
      setSetting('off');
      setError(UNSUPPORTED);
    }
  });
  // A listener keeps the list connected in a hidden tab, which the count in the title needs even with notifications off.
  useEffect(() => allSessions.onEvent((event, session) => onEvent(event, session)), []);

  async function toggle(): Promise<void> {
    if (!('Notification' in window)) return setError(UNSUPPORTED);
    const isGranted = !isOn && (await Notification.requestPermission()) === 'granted';
    setSetting(isGranted ? 'on' : 'off');
    setError(isOn || isGranted ? undefined : REFUSED);
  }

  const button = (
    <button
      type="button"
      className="icon labelled"
      aria-label="Notifications"
      title={`Notifications are ${isOn ? 'on' : 'off'}`}
      aria-pressed={isOn}
      onClick={toggle}
    >
      {isOn ? <Bell /> : <BellOff />} <span>Notifications</span>
    </button>
  );
  return { button, error };
}
