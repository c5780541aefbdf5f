import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import { Link } from "react-router";
import type { TrailEvent } from "../api/client";
import type { Search } from "../api/queries";
import { Answer } from "../parts/Answer";
import { Filter } from "../parts/Filter";
import { utc } from "../parts/format";
import { LongTable } from "../parts/LongTable";
import { ListEnd, more, soFar } from "../parts/paging";
import { Empty } from "../parts/Screen";
import { eventsAt } from "../parts/search";
import { LongText } from "../parts/Text";

interface Props {
  pages: UseInfiniteQueryResult<InfiniteData<{ events: TrailEvent[] }>>;
  view: Search;
  /** Events from the tail, newest first, which go above the pages. */
  arrived?: TrailEvent[];
}

export function EventList({ pages, view, arrived = [] }: Props) {
  return (
    <Answer query={soFar(pages)} what="The search">
      {(data) => {
        const above = new Set(arrived.map((e) => e.position));
        const rows = [...arrived, ...data.pages.flatMap((page) => page.events).filter((e) => !above.has(e.position))];
        if (rows.length === 0 && !pages.hasNextPage) return <NoMatch view={view} />;
        return (
          <>
            <EventTable rows={rows} view={view} onEnd={more(pages)} />
            <ListEnd query={pages}>That is every match.</ListEnd>
          </>
        );
      }}
    </Answer>
  );
}

export function EventTable({ rows, view, onEnd }: { rows: TrailEvent[]; view: Search; onEnd?: () => void }) {
  const byArrival = view.clock === "received";
  return (
    <LongTable
      label="Events"
      className="events"
      columns={[byArrival ? "Received (UTC)" : "Time (UTC)", "Sender", "Actor", "Type", "What happened"]}
      rows={rows}
      keyOf={(e) => e.position}
      onEnd={onEnd}
    >
      {(e) => (
        <>
          <td className="mono">
            <Link to={`/events/${e.position}`}>{utc(byArrival ? e.received_at : e.occurred_at)}</Link>
          </td>
          {(["sender", "actor", "type"] as const).map((column) => (
            <td key={column} className="clipped">
              <Filter column={column} value={e[column]} within={view} />
            </td>
          ))}
          <td className="mono wide">
            <Happening event={e} />
          </td>
        </>
      )}
    </LongTable>
  );
}

export function Happening({ event }: { event: TrailEvent }) {
  return (
    <span className="prewrap">
      {event.outcome === "failure" && <span className="tag">failed</span>}
      <LongText>{event.text}</LongText>
    </span>
  );
}

function NoMatch({ view }: { view: Search }) {
  if (view.from ?? view.to) {
    return (
      <Empty title="No event matches in this time range">
        <Link to={eventsAt({ ...view, from: undefined, to: undefined })}>Search all time</Link>
      </Empty>
    );
  }
  if (view.q.trim() === "") {
    return (
      <Empty title="No sender has delivered an event yet">
        <Link to="/senders">Connect the first one</Link>
      </Empty>
    );
  }
  return (
    <Empty title="No event matches">
      A plain word is looked for in each event's summary. <code>raw:word</code> looks in all of its bytes.
    </Empty>
  );
}
