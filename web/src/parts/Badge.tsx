import { Check, CircleAlert, Clock, Minus } from "lucide-react";
import type { ReactNode } from "react";

const icons = { alarm: CircleAlert, waiting: Clock, well: Check, past: Minus };

export type Tone = keyof typeof icons;

/** A status, told by its words and shape as well as its colour. */
export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <span className={`badge ${tone}`}>
      <Icon />
      {children}
    </span>
  );
}
