import type { Search } from "../api/queries";

/** What an empty query box stands for: reading the trail should not fill the screen with its own records. */
export const fromSenders = "NOT source:cairn";

/** Writes a term that matches exactly this value. */
export const term = (column: string, value: string) =>
  `${column}:${/^[\w./@=+-]+$/.test(value) ? value : `"${value.replace(/["\\*]/g, "\\$&")}"`}`;

/** Adds a term to a query. OR binds loosest, so a query that may have one gets parentheses. */
export const and = (q: string, more: string) => (/\bOR\b/.test(q) ? `(${q}) ${more}` : `${q} ${more}`.trim());

export const senderQuery = ({ source, sender }: { source: string; sender: string }) =>
  sender ? `${term("source", source)} ${term("sender", sender)}` : term("source", source);

/** Writes those parameters that are set, as a URL's query. */
export const parameters = (values: object) =>
  new URLSearchParams(Object.entries(values).filter((pair): pair is [string, string] => Boolean(pair[1]))).toString();

/** The address of the Events screen for a search. */
export const eventsAt = (search: Search) => `/events?${parameters(search)}`;
