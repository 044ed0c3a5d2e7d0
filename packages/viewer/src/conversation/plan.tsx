import type { PlanItem } from '@turntail/core';
import { Circle, CircleCheck, CircleDot, CircleSlash } from 'lucide-react';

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
