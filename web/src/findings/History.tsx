import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import type { TrailEvent } from "../api/client";
import { events } from "../api/queries";
import { Answer } from "../parts/Answer";
import { utc } from "../parts/format";
import { Card } from "../parts/Screen";
import { eventsAt, term } from "../parts/search";
import { LongText, Text } from "../parts/Text";

const changesShown = 10;

/** Lists the latest changes of a finding. Each change is an event in Cairn's own source. */
export function History({ id }: { id: string }) {
  const search = { q: `source:cairn ${term("id", id)}` };
  const query = useInfiniteQuery(events(search));
  return (
    <Card title="History" aside={<Link to={eventsAt(search)}>All its events</Link>}>
      <Answer query={query} what="Reading the history">
        {({ pages }) => <Changes changes={pages[0]?.events ?? []} />}
      </Answer>
    </Card>
  );
}

function Changes({ changes }: { changes: TrailEvent[] }) {
  return (
    <ol className="history">
      {changes.slice(0, changesShown).map((change) => (
        <li key={change.position}>
          <Link className="mono" to={`/events/${change.position}`}>
            {utc(change.occurred_at)} UTC
          </Link>{" "}
          {change.actor && <Text>{change.actor}</Text>}
          <p>
            <LongText>{change.text}</LongText>
          </p>
        </li>
      ))}
      {changes.length > changesShown && <li className="muted">Those are the latest {changesShown} changes.</li>}
    </ol>
  );
}
