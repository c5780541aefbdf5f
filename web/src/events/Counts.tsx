import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { hasStatus } from "../api/client";
import { histogram, refetchInterval, type Search, top } from "../api/queries";
import { Answer } from "../parts/Answer";
import { words } from "../parts/format";
import { Histogram } from "../parts/Histogram";
import { Ranking } from "../parts/Ranking";
import type { View } from "./view";

interface Props {
  search: Search;
  /** This is true until the search itself has been answered. */
  searching: boolean;
  view: View;
}

/** Shows how the matches of a search are spread over time. */
export function Activity({ search, searching, view, onZoom }: Props & { onZoom: (range: Partial<Search>) => void }) {
  const counts = useQuery({ ...histogram(search), refetchInterval: refreshEvery(view) });
  if (counts.data?.count === 0) return null;
  return (
    <div className="card activity">
      <Answer query={hideEarlyRefusal(counts, searching)} what="Counting">
        {(data) => <Histogram data={data} height={110} onZoom={onZoom} />}
      </Answer>
    </div>
  );
}

const facetColumns = ["sender", "actor", "type", "exe", "outcome"];
const valuesPerFacet = 6;

/** Shows the commonest values among the matches of a search. */
export function Facets({ search, searching, view }: Props) {
  const values = useQuery({ ...top(search, facetColumns, valuesPerFacet), refetchInterval: refreshEvery(view) });
  return (
    <aside className="facets" aria-label="Commonest values">
      <Answer query={hideEarlyRefusal(values, searching)} what="Ranking">
        {(data) =>
          facetColumns.map((column) => (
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

/** Counts are refreshed only while the view is live. */
function refreshEvery(view: View) {
  return view.live ? refetchInterval : false;
}

/**
 * Hides the refusal of a count while the search is still running. A faulty query fails the search
 * too, and only the search should report it, so that the page shows one alert.
 */
function hideEarlyRefusal<T>({ data, error, refetch }: UseQueryResult<T>, searching: boolean) {
  const early = searching && hasStatus(error, 400);
  return { data, error: early ? null : error, refetch };
}
