import { Minus } from "lucide-react";
import { Link } from "react-router";
import type { Search } from "../api/queries";
import { Filter } from "./Filter";
import { count } from "./format";
import { and, eventsAt, term } from "./search";

interface Props {
  column: string;
  values: { value: string; count: number }[] | undefined;
  within: Search;
}

/** A column's commonest values, each of which can be kept or left out. */
export function Ranking({ column, values = [], within }: Props) {
  const most = values[0]?.count;
  if (most === undefined) return <p className="muted">None</p>;
  return (
    <ol className="ranking">
      {values.map(({ value, count: n }) => (
        <li key={value}>
          <span className="bar" style={{ width: `${(100 * n) / most}%` }} />
          <Filter column={column} value={value} within={within} />
          <Link
            className="exclude"
            aria-label={`Leave out ${value}`}
            title="Leave out"
            to={eventsAt({ ...within, q: and(within.q, `NOT ${term(column, value)}`) })}
          >
            <Minus />
          </Link>
          <span className="number">{count(n)}</span>
        </li>
      ))}
    </ol>
  );
}
