import { useEffect, useEffectEvent, useRef, useState, useSyncExternalStore } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Schema } from "../api/client";
import { count, duration, plural, rfc3339, utc } from "./format";

interface Props {
  data: Schema["Histogram"];
  height: number;
  onZoom: (range: { from: string; to: string }) => void;
}

const darkness = matchMedia("(prefers-color-scheme: dark)");

function onThemeChange(changed: () => void) {
  darkness.addEventListener("change", changed);
  return () => darkness.removeEventListener("change", changed);
}

// For each size of step between ticks: the usual label, then those for a new year, month and day.
const timeLabels = [
  [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86400, "{MMM}", "{MMM} {YYYY}", null, null, null, null, null, 0],
  [86400, "{D} {MMM}", null, null, null, null, null, null, 0],
  [60, "{HH}:{mm}", "{D} {MMM} {HH}:{mm}", null, "{D} {MMM} {HH}:{mm}", null, null, null, 0],
  [1, "{HH}:{mm}:{ss}", null, null, null, null, null, null, 0],
  [0.001, "{HH}:{mm}:{ss}.{fff}", null, null, null, null, null, null, 0],
];

const compact = new Intl.NumberFormat("en-GB", { notation: "compact" });

/** Counts over time. Dragging across it chooses whole bars. */
export function Histogram({ data, height, onZoom }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const dark = useSyncExternalStore(onThemeChange, () => darkness.matches);
  const zoom = useEffectEvent(onZoom);

  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    // A canvas cannot use the style sheet's colours, so the holder wears them.
    const style = getComputedStyle(element);
    const step = data.interval_seconds;
    const starts = data.buckets.map((b) => Date.parse(b.at) / 1000);
    const start = starts[0] ?? 0;
    const axis = { stroke: style.color, font: `11px ${style.fontFamily}`, ticks: { show: false } };
    const chart = new uPlot(
      {
        width: element.clientWidth,
        height,
        padding: [8, 20, 0, 0],
        legend: { show: false },
        tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
        cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 4 } },
        scales: { x: { range: [start, start + starts.length * step] }, y: { range: (_, __, most) => [0, Math.max(most, 1)] } },
        axes: [
          { ...axis, size: 24, space: 100, grid: { show: false }, values: timeLabels },
          {
            ...axis,
            size: 40,
            space: 28,
            grid: { stroke: style.borderTopColor, width: 1 },
            values: (_, ticks) => ticks.map((n) => (Number.isInteger(n) ? compact.format(n) : "")),
          },
        ],
        // The outline keeps a bar of one event in sight beside a bar of millions.
        series: [
          {},
          {
            fill: style.caretColor,
            stroke: style.caretColor,
            paths: uPlot.paths.bars?.({ size: [0.8] }),
            points: { show: false },
          },
        ],
        hooks: {
          setCursor: [(u) => setPointed(u.cursor.idx ?? null)],
          setSelect: [
            (u) => {
              const bars = (left: number) => (u.posToVal(left, "x") - start) / step;
              const { left, width } = u.select;
              if (width === 0) return;
              zoom({
                from: rfc3339(start + Math.floor(bars(left)) * step),
                to: rfc3339(start + Math.ceil(bars(left + width)) * step),
              });
            },
          ],
        },
      },
      [starts.map((at) => at + step / 2), data.buckets.map((b) => b.count || null)],
      element,
    );
    const observer = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [data, height, dark]);

  const bucket = pointed === null ? undefined : data.buckets[pointed];
  return (
    <figure className="histogram">
      <figcaption>
        <strong>{plural(data.count, "event")}</strong>
        <span>
          {bucket
            ? `${count(bucket.count)} from ${utc(bucket.at)} UTC`
            : `${duration(data.interval_seconds)} a bar, in UTC. Drag to zoom.`}
        </span>
      </figcaption>
      <div ref={holder} style={{ height }} role="img" aria-label="Events over time" />
    </figure>
  );
}
