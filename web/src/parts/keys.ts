import { useEffect, useEffectEvent } from "react";

/** Runs act when key is pressed anywhere but in a form field. */
export function useKey(key: string, act: () => void) {
  const onKey = useEffectEvent((e: KeyboardEvent) => {
    const typing = e.target instanceof Element && e.target.matches("input, textarea, select");
    if (e.key !== key || typing || e.ctrlKey || e.metaKey || e.altKey) return;
    e.preventDefault();
    act();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
