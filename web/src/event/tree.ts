import type { Schema } from "../api/client";

export interface Branch extends Pick<Schema["Step"], "position"> {
  step: Schema["Step"];
  /** One line for each ancestor, outermost first. */
  lines: Line[];
  /** Whether this is its process's first event. */
  starts: boolean;
}

type Line = "known" | "guessed";

/** Keeps a long chain of processes on the screen. */
const deepest = 20;
/** How many pids before an unseen parent its own parent may be. */
const nearby = 8;

/**
 * Places each event under its parent process, as `cairn session` does. A parent that forked and ran
 * nothing, as sudo's does, left no record: the pid before it is then a guess.
 */
export function grow(steps: Schema["Step"][]): Branch[] {
  const seen = new Map<number, Line[]>();
  return steps.map((step) => {
    const [pid, ppid] = [Number(step.pid), Number(step.ppid)];
    const starts = !seen.has(pid);
    let lines = seen.get(pid) ?? [];
    for (let back = 0; back <= nearby && ppid - back > 0; back++) {
      const above = seen.get(ppid - back);
      if (!above || ppid - back === pid) continue;
      lines = above.length < deepest ? [...above, back === 0 ? "known" : "guessed"] : above;
      break;
    }
    seen.set(pid, lines);
    return { position: step.position, step, lines, starts };
  });
}
