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
import { LongText, Text } from "../parts/Text";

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
        const rows = newestFirst(arrived, data.pages);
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

/** Puts the events from the tail above those of the pages. An event that is in both is listed once. */
function newestFirst(arrived: TrailEvent[], pages: { events: TrailEvent[] }[]) {
  const arrivedPositions = new Set(arrived.map((event) => event.position));
  const paged = pages.flatMap((page) => page.events);
  const older = paged.filter((event) => !arrivedPositions.has(event.position));
  return [...arrived, ...older];
}

export function EventTable({ rows, view, onEnd }: { rows: TrailEvent[]; view: Search; onEnd?: () => void }) {
  const timeHeading = view.clock === "received" ? "Received (UTC)" : "Time (UTC)";
  return (
    <LongTable
      label="Events"
      className="events"
      columns={[timeHeading, "Sender", "Actor", "Type", "What happened"]}
      rows={rows}
      keyOf={(event) => event.position}
      onEnd={onEnd}
    >
      {(event) => <Cells event={event} view={view} />}
    </LongTable>
  );
}

const filterColumns = ["sender", "actor", "type"] as const;

function Cells({ event, view }: { event: TrailEvent; view: Search }) {
  const time = view.clock === "received" ? event.received_at : event.occurred_at;
  return (
    <>
      <td className="mono">
        <Link to={`/events/${event.position}`}>{utc(time)}</Link>
      </td>
      {filterColumns.map((column) => (
        <td key={column} className="clipped">
          <Filter column={column} value={event[column]} within={view} />
        </td>
      ))}
      <td className="mono wide">
        <Happening event={event} />
      </td>
    </>
  );
}

/** Shows an event's summary, and marks it if it failed. */
export function Happening({ event }: { event: TrailEvent }) {
  return (
    <span className="prewrap">
      {event.outcome === "failure" && <span className="tag">failed</span>}
      {event.text_truncated ? <CutText event={event} /> : <LongText>{event.text}</LongText>}
    </span>
  );
}

const cutTextShown = 240;

/** A list does not have all of a very long text, so this links to the page that does. */
function CutText({ event }: { event: TrailEvent }) {
  return (
    <>
      <Text>{event.text.slice(0, cutTextShown) + "…"}</Text> <Link to={`/events/${event.position}`}>Open the whole text</Link>
    </>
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
