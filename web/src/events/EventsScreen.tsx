import { useInfiniteQuery, useQuery, useQueryClient, type UseQueryResult } from "@tanstack/react-query";
import { Radio } from "lucide-react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { ApiError, hasStatus } from "../api/client";
import { events, histogram, refetchInterval, type Search, top } from "../api/queries";
import { Answer, Warnings } from "../parts/Answer";
import { words } from "../parts/format";
import { Histogram } from "../parts/Histogram";
import { Ranking } from "../parts/Ranking";
import { Screen } from "../parts/Screen";
import { eventsAt, fromSenders } from "../parts/search";
import { EventList } from "./EventList";
import { Export } from "./Export";
import { Help } from "./Help";
import { LiveList } from "./LiveList";
import { QueryBox } from "./QueryBox";
import { readyMade } from "./readyMade";
import { TimeRange } from "./TimeRange";

/** A search as the address has it, so that links made from it keep the tail running. */
type View = Search & { live?: "on" };

function useView(): View {
  const [params] = useSearchParams();
  const to = params.get("to") ?? undefined;
  return {
    q: params.get("q") ?? "",
    from: params.get("from") ?? undefined,
    to,
    clock: params.get("clock") === "received" ? "received" : undefined,
    live: params.has("live") && !to ? "on" : undefined,
  };
}

/** A faulty query is the search's to report, so a count that is refused first waits for it. */
function afterSearch<T>({ data, error, refetch }: UseQueryResult<T>, searching: boolean) {
  return { data, error: searching && hasStatus(error, 400) ? null : error, refetch };
}

export function EventsScreen() {
  const view = useView();
  const { live, ...typed } = view;
  const search = { ...typed, q: typed.q.trim() ? typed.q : fromSenders };
  const pages = useInfiniteQuery(events(search));
  const client = useQueryClient();
  const navigate = useNavigate();

  function change(changes: Partial<View>) {
    const next = eventsAt({ ...view, ...changes });
    if (next === eventsAt(view)) void client.resetQueries({ queryKey: ["search"] });
    else void navigate(next);
  }

  const refused = hasStatus(pages.error, 400);
  const faultAt = refused && pages.error instanceof ApiError ? pages.error.offset : undefined;
  return (
    <Screen title="Events" actions={<Export search={search} disabled={!pages.data} />}>
      <div className="toolbar">
        <QueryBox q={view.q} faultAt={faultAt} onSearch={(q) => change({ q })} />
        <Help />
        <TimeRange search={view} onChange={change} />
        <button aria-pressed={!!live} onClick={() => change(live ? { live: undefined } : { live: "on", to: undefined })}>
          <Radio /> Live
        </button>
      </div>
      <nav className="chips" aria-label="Ready-made searches">
        {readyMade.map(({ name, q }) => (
          <Link key={name} to={eventsAt({ ...view, q })} aria-current={q === view.q}>
            {name}
          </Link>
        ))}
        {search.q !== view.q && (
          <span className="muted">
            Cairn's own records are left out. <Link to={eventsAt({ ...view, q: "source:*" })}>Include them</Link>
          </span>
        )}
      </nav>
      <Warnings of={pages.data?.pages[0]} />
      {!refused && <Activity search={search} searching={pages.isPending} live={!!live} onZoom={change} />}
      <div className={refused ? undefined : "with-facets"}>
        <div className="card flush">
          {live && !refused ? (
            <LiveList key={eventsAt(search)} search={search} view={view} />
          ) : (
            <EventList pages={pages} view={view} />
          )}
        </div>
        {!refused && <Facets search={search} searching={pages.isPending} view={view} />}
      </div>
    </Screen>
  );
}

interface Counted {
  search: Search;
  searching: boolean;
}

function Activity({ search, searching, live, onZoom }: Counted & { live: boolean; onZoom: (range: Partial<Search>) => void }) {
  const counts = useQuery({ ...histogram(search), refetchInterval: live && refetchInterval });
  if (counts.data?.count === 0) return null;
  return (
    <div className="card activity">
      <Answer query={afterSearch(counts, searching)} what="Counting">
        {(data) => <Histogram data={data} height={110} onZoom={onZoom} />}
      </Answer>
    </div>
  );
}

const facets = ["sender", "actor", "type", "exe", "outcome"];

function Facets({ search, searching, view }: Counted & { view: View }) {
  const values = useQuery({ ...top(search, facets, 6), refetchInterval: view.live && refetchInterval });
  return (
    <aside className="facets" aria-label="Commonest values">
      <Answer query={afterSearch(values, searching)} what="Ranking">
        {(data) =>
          facets.map((column) => (
            <section key={column}>
              <h2>{words(column)}</h2>
              <Ranking column={column} values={data[column]} within={view} />
            </section>
          ))
        }
      </Answer>
    </aside>
  );
}
