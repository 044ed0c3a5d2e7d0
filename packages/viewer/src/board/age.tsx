import { useNow } from '../use-now.ts';

const UNITS = [
  ['y', 525_600],
  ['d', 1440],
  ['h', 60],
  ['m', 1],
] as const;

/** How long ago something was, kept current. */
export function Age({ time }: { time: string }) {
  const now = useNow();
  const minutes = (now - Date.parse(time)) / 60_000;
  const unit = UNITS.find(([, size]) => minutes >= size);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()} className={unit ? undefined : 'fresh'}>
      {unit ? `${Math.floor(minutes / unit[1])}${unit[0]}` : 'now'}
    </time>
  );
}
