import { Link } from "react-router";
import type { Search } from "../api/queries";
import { and, eventsAt, term } from "./search";
import { Text } from "./Text";

interface Props {
  column: string;
  value: string;
  within?: Search;
}

/** A value that leads to the events which have it. */
export function Filter({ column, value, within = { q: "" } }: Props) {
  if (value === "") return null;
  return (
    <Link className="filter" title={value} to={eventsAt({ ...within, q: and(within.q, term(column, value)) })}>
      <Text>{value}</Text>
    </Link>
  );
}
