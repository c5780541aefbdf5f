import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { answer, api, hasStatus, type Schema } from "./client";

/** Which events a request is about. */
export interface Search {
  q: string;
  from?: string;
  to?: string;
  clock?: "occurred" | "received";
}

/** How often a screen that shows the present asks again. */
export const refetchInterval = 10_000;

export const loginMethod = queryOptions({
  queryKey: ["login"],
  queryFn: () => answer(api.GET("/api/login")),
  staleTime: Infinity,
});

/** The person who is signed in, or null. */
export const me = queryOptions({
  queryKey: ["me"],
  queryFn: () =>
    answer(api.GET("/api/me")).catch((error: unknown) => {
      if (hasStatus(error, 401)) return null;
      throw error;
    }),
});

export const integrity = queryOptions({
  queryKey: ["integrity"],
  queryFn: () => answer(api.GET("/api/integrity")),
  refetchInterval,
});

export const connecting = queryOptions({ queryKey: ["connect"], queryFn: () => answer(api.GET("/api/connect")) });

export const senders = queryOptions({ queryKey: ["senders"], queryFn: () => answer(api.GET("/api/senders")), refetchInterval });

export const findings = queryOptions({
  queryKey: ["findings"],
  queryFn: async () => (await answer(api.GET("/api/findings"))).findings,
  refetchInterval,
});

export const sinks = queryOptions({
  queryKey: ["sinks"],
  queryFn: async () => (await answer(api.GET("/api/sinks"))).sinks,
  refetchInterval,
});

export const outages = queryOptions({
  queryKey: ["outages"],
  queryFn: async () => (await answer(api.GET("/api/outages"))).outages,
  refetchInterval,
});

export const retention = queryOptions({ queryKey: ["retention"], queryFn: () => answer(api.GET("/api/retention")) });

export const report = (query: { from: string; to: string }) =>
  queryOptions({
    queryKey: ["report", query],
    queryFn: ({ signal }) => answer(api.GET("/api/report", { params: { query }, signal })) as Promise<Schema["SignedReport"]>,
  });

const paged = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { next: string | null }) => page.next,
};

export const events = (search: Search) =>
  infiniteQueryOptions({
    ...paged,
    queryKey: ["search", "events", search],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(api.GET("/api/events", { params: { query: { ...search, cursor, limit: 200 } }, signal })),
  });

export const histogram = (search: Search) =>
  queryOptions({
    queryKey: ["search", "histogram", search],
    queryFn: ({ signal }) => answer(api.GET("/api/histogram", { params: { query: { ...search, buckets: 90 } }, signal })),
  });

export const top = (search: Search, fields: readonly string[], limit: number) =>
  queryOptions({
    queryKey: ["search", "top", search, fields, limit],
    queryFn: async ({ signal }) =>
      (await answer(api.GET("/api/top", { params: { query: { ...search, fields: fields.join(), limit } }, signal }))).top,
  });

const at = (position: number) => ({ params: { path: { position } } });

export const event = (position: number) =>
  queryOptions({ queryKey: ["event", position], queryFn: () => answer(api.GET("/api/events/{position}", at(position))) });

export const bytes = (position: number) =>
  queryOptions({
    queryKey: ["event", position, "raw"],
    queryFn: () => answer(api.GET("/api/events/{position}/raw", { ...at(position), parseAs: "arrayBuffer" })),
  });

export const delivery = (position: number) =>
  queryOptions({
    queryKey: ["event", position, "delivery"],
    queryFn: () => answer(api.GET("/api/events/{position}/delivery", at(position))),
  });

export const story = (position: number) =>
  infiniteQueryOptions({
    ...paged,
    queryKey: ["event", position, "story"],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        api.GET("/api/events/{position}/session", { params: { path: { position }, query: { cursor, limit: 1000 } }, signal }),
      ),
  });
