import type { PlanItem } from '@turntail/core';
import { ChevronRight, Circle, CircleCheck, CircleDot, CircleSlash } from 'lucide-react';

const ICONS = { pending: Circle, active: CircleDot, done: CircleCheck, dropped: CircleSlash };

/** The model's plan, as a checklist. */
export const Plan = ({ items }: { items: PlanItem[] }) => (
  <ol className="plan">
    {[...items.entries()].map(([place, { text, status }]) => {
      const Icon = ICONS[status] ?? Circle;
      return (
        <li key={place} data-status={status}>
          <Icon role="img" aria-label={status} /> {text}
        </li>
      );
    })}
  </ol>
);

/** The latest plan, folded to its progress and the step in hand. */
export function PinnedPlan({ items }: { items: PlanItem[] }) {
  const done = items.filter(({ status }) => status === 'done').length;
  return (
    <details className="pinned">
      <summary className="line">
        <ChevronRight />
        <span>
          Plan · {done} of {items.length} done
        </span>
        <span className="clip meta">{items.find(({ status }) => status === 'active')?.text}</span>
        <progress aria-hidden value={done} max={items.length} />
      </summary>
      <Plan items={items} />
    </details>
  );
}
