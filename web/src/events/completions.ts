import { useQuery } from "@tanstack/react-query";
import { top } from "../api/queries";
import { count } from "../parts/format";
import { term } from "../parts/search";

export interface Completion {
  label: string;
  hint: string;
  /** The whole query, once this is chosen. */
  query: string;
}

export const columns = {
  "sender:": "The host or instance that sent it",
  "source:": "The way it came in",
  "actor:": "Who did it",
  "type:": "What kind of event it is",
  "target:": "What it was done to",
  "outcome:": "success or failure",
  "exe:": 'The program, or an expression such as ~"^/tmp/"',
  "ip:": "The client's address, or a range such as 10.0.0.0/8",
  "auid:": "Who logged in, even after sudo",
  "uid:": "Who it ran as, or a comparison such as >=1000",
  "session:": "The login's number on its host",
  "id:": "The sender's own id for it",
  "raw:": "Anywhere in its bytes",
  "json.": "A path in its bytes",
};

const ranked = ["sender", "source", "actor", "type", "outcome", "exe"];

/** Offers endings for a query's last word: a column's name, or one of its values. */
export function useCompletions(draft: string): Completion[] {
  const start = Math.max(draft.lastIndexOf(" "), draft.lastIndexOf("(")) + 1;
  const [before, word] = [draft.slice(0, start), draft.slice(start).toLowerCase()];
  const column = ranked.find((name) => word.startsWith(`${name}:`));
  // Unfiltered, this comes from the rollups, and no keystroke is recorded as a search.
  const values = useQuery({ ...top({ q: "" }, [column ?? ""], 1000), enabled: column !== undefined }).data;

  if (column === undefined) {
    return Object.entries(columns)
      .filter(([name]) => name.startsWith(word) && name !== word)
      .map(([label, hint]) => ({ label, hint, query: before + label }));
  }
  const typed = word.slice(column.length + 1);
  // A comparison or an expression is not the start of a value.
  if (/^([<>]=?[-\d]|~")/.test(typed)) return [];
  return (values?.[column] ?? [])
    .filter(({ value }) => value.toLowerCase().includes(typed))
    .slice(0, 10)
    .map(({ value, count: n }) => ({ label: value, hint: count(n), query: `${before}${term(column, value)} ` }));
}
