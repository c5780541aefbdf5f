import { useSyncExternalStore } from "react";
import { duration, utc } from "./format";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

export function Ago({ time }: { time: string }) {
  const text = useSyncExternalStore(everySecond, () => {
    const seconds = (Date.now() - Date.parse(time)) / 1000;
    return seconds < 1 ? "just now" : `${duration(seconds)} ago`;
  });
  return (
    <time dateTime={time} title={`${utc(time)} UTC`}>
      {text}
    </time>
  );
}
