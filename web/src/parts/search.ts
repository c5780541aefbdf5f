import type { Search } from "../api/queries";

/** What an empty query box stands for: reading the trail should not fill the screen with its own records. */
export const fromSenders = "NOT source:cairn";

/** Unquoted, an address range would match its addresses, and an address after ip: its other spellings. */
const isPlain = (column: string, value: string) => /^[\w./@=+-]+$/.test(value) && !/^[\d.]+\//.test(value) && column !== "ip";

/** Writes a term that matches exactly this value. */
export const term = (column: string, value: string) =>
  `${column}:${isPlain(column, value) ? value : `"${value.replace(/["\\*]/g, "\\$&")}"`}`;

/** A plain "and", "or" or "not" at either end of a query would be refused beside a new term or parenthesis. */
const quoteEnds = (q: string) =>
  q.replace(/^(and|or|not)(?=\s|$)|(?<=\s)(and|or|not)$/gi, (word) => (word === word.toUpperCase() ? word : `"${word}"`));

/** Adds a term to a query. OR binds loosest, so a query that may have one gets parentheses. */
export function and(q: string, more: string) {
  const before = quoteEnds(q.trim());
  return /\bOR\b/.test(before) ? `(${before}) ${more}` : `${before} ${more}`.trim();
}

export const senderQuery = ({ source, sender }: { source: string; sender: string }) =>
  sender ? `${term("source", source)} ${term("sender", sender)}` : term("source", source);

/** Writes those parameters that are set, as a URL's query. */
export const parameters = (values: object) =>
  new URLSearchParams(Object.entries(values).filter((pair): pair is [string, string] => Boolean(pair[1]))).toString();

/** The address of the Events screen for a search. */
export const eventsAt = (search: Search) => `/events?${parameters(search)}`;
