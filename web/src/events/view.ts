import { useSearchParams } from "react-router";
import type { Search } from "../api/queries";

/** A view is a search as the page's address states it. It includes `live`, so links made from it keep the tail running. */
export type View = Search & { live?: "on" };

/** Reads the view from the page's address. */
export function useView(): View {
  const [params] = useSearchParams();
  const to = params.get("to") ?? undefined;
  // A range that has an end cannot be followed live.
  const live = params.has("live") && !to;
  return {
    q: params.get("q") ?? "",
    from: params.get("from") ?? undefined,
    to,
    clock: params.get("clock") === "received" ? "received" : undefined,
    live: live ? "on" : undefined,
  };
}
