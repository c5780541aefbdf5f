import { Link } from "react-router";
import { count, plural, words } from "../parts/format";
import { Rows } from "../parts/Rows";
import { Lines, Text } from "../parts/Text";

/** The evidence of a damage finding. */
export interface Harm {
  damage?: { fault: string; first_position: number; last_position: number }[];
  more_positions?: number;
  problems?: string[];
}

export function Damage({ damage = [], more_positions = 0, problems = [] }: Harm) {
  const at = (position: number) => <Link to={`/events/${position}`}>{count(position)}</Link>;
  return (
    <div className="stack">
      <Lines>{problems}</Lines>
      {damage.length > 0 && (
        <Rows label="Damage" columns={["Positions", "What is wrong"]} rows={damage}>
          {({ fault, first_position: first, last_position: last }) => [
            <span className="run">
              {at(first)}
              {last > first && (
                <>
                  {" "}
                  to {at(last)} <small>{plural(last - first + 1, "event")}</small>
                </>
              )}
            </span>,
            <Text>{words(fault)}</Text>,
          ]}
        </Rows>
      )}
      {more_positions > 0 && <p>{plural(more_positions, "more position is", "more positions are")} damaged too.</p>}
    </div>
  );
}
