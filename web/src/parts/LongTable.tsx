import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useKey } from "./keys";

interface Props<T> {
  label: string;
  className: string;
  columns: string[];
  rows: T[];
  keyOf: (row: T) => string | number;
  /** Returns a row's cells. The first link in them is where j and k stop. */
  children: (row: T) => ReactNode;
  /** Called when the last rows come into view. */
  onEnd?: () => void;
  /** The index of a row to mark and scroll to. */
  current?: number;
}

/** A table of any length, of which only the rows in view are in the page. */
export function LongTable<T>({ label, className, columns, rows, keyOf, children, onEnd, current = -1 }: Props<T>) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setTop((body.current?.getBoundingClientRect().top ?? 0) + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);

  const list = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => 33,
    getItemKey: (index) => keyOf(rows[index] as T),
    overscan: 15,
    scrollMargin: top,
  });
  const items = list.getVirtualItems();
  const [first, last] = [items[0], items.at(-1)];

  const atEnd = last?.index === rows.length - 1;
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);
  useEffect(() => {
    if (current >= 0) list.scrollToIndex(current, { align: "center" });
  }, [current, list]);

  function step(by: number) {
    const focused = document.activeElement?.closest<HTMLElement>("tr[data-index]");
    const index = focused ? Number(focused.dataset.index) + by : (list.range?.startIndex ?? 0);
    body.current?.querySelector<HTMLElement>(`tr[data-index="${index}"] a`)?.focus();
  }
  useKey("j", () => step(1));
  useKey("k", () => step(-1));

  return (
    <table className={`long ${className}`} aria-label={label} aria-rowcount={rows.length + 1}>
      <thead>
        <tr aria-rowindex={1}>
          {columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody
        ref={body}
        style={{ paddingTop: (first?.start ?? top) - top, paddingBottom: list.getTotalSize() - ((last?.end ?? top) - top) }}
      >
        {items.map(({ key, index }) => (
          <tr
            key={key}
            ref={list.measureElement}
            data-index={index}
            aria-rowindex={index + 2}
            aria-current={index === current || undefined}
          >
            {children(rows[index] as T)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
