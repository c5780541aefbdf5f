import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { Radio } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { ApiError } from "../api/client";
import { events } from "../api/queries";
import { Warnings } from "../parts/Answer";
import { Screen } from "../parts/Screen";
import { eventsAt, fromSenders } from "../parts/search";
import { Activity, Facets } from "./Counts";
import { EventList } from "./EventList";
import { Export } from "./Export";
import { Help } from "./Help";
import { LiveList } from "./LiveList";
import { QueryBox } from "./QueryBox";
import { readyMade } from "./readyMade";
import { TimeRange } from "./TimeRange";
import { useView, type View } from "./view";

export function EventsScreen() {
  const client = useQueryClient();
  const navigate = useNavigate();
  const view = useView();

  // An empty query shows what senders delivered, and leaves out Cairn's own records.
  const queryIsEmpty = view.q.trim() === "";
  const search = { q: queryIsEmpty ? fromSenders : view.q, from: view.from, to: view.to, clock: view.clock };
  const pages = useInfiniteQuery(events(search));
  const refusal = asRefusal(pages.error);
  const following = view.live && !refusal;

  function change(changes: Partial<View>) {
    const address = eventsAt({ ...view, ...changes });
    if (address === eventsAt(view)) {
      // Asking for the same view runs its search again.
      void client.resetQueries({ queryKey: ["search"] });
    } else {
      void navigate(address);
    }
  }

  function toggleLive() {
    if (view.live) {
      change({ live: undefined });
    } else {
      change({ live: "on", to: undefined });
    }
  }

  return (
    <Screen title="Events" actions={<Export search={search} disabled={!pages.data} />}>
      <div className="toolbar">
        <QueryBox q={view.q} faultAt={refusal?.offset} onSearch={(q) => change({ q })} />
        <Help />
        <TimeRange search={view} onChange={change} />
        <button aria-pressed={view.live === "on"} onClick={toggleLive}>
          <Radio /> Live
        </button>
      </div>
      <ReadyMadeSearches view={view} ownRecordsLeftOut={queryIsEmpty} />
      <Warnings of={pages.data?.pages[0]} />
      {!refusal && <Activity search={search} searching={pages.isPending} view={view} onZoom={change} />}
      <div className={refusal ? undefined : "with-facets"}>
        <div className="card flush">
          {following ? <LiveList key={eventsAt(search)} search={search} view={view} /> : <EventList pages={pages} view={view} />}
        </div>
        {!refusal && <Facets search={search} searching={pages.isPending} view={view} />}
      </div>
    </Screen>
  );
}

/** Returns the error if it says that the search itself is faulty. */
function asRefusal(error: Error | null) {
  if (error instanceof ApiError && error.status === 400) return error;
  return undefined;
}

function ReadyMadeSearches({ view, ownRecordsLeftOut }: { view: View; ownRecordsLeftOut: boolean }) {
  return (
    <nav className="chips" aria-label="Ready-made searches">
      {readyMade.map(({ name, q }) => (
        <Link key={name} to={eventsAt({ ...view, q })} aria-current={q === view.q}>
          {name}
        </Link>
      ))}
      {ownRecordsLeftOut && (
        <span className="muted">
          Cairn's own records are left out. <Link to={eventsAt({ ...view, q: "source:*" })}>Include them</Link>
        </span>
      )}
    </nav>
  );
}
