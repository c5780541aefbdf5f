import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Failure, Loading } from "./Answer";

type Pages = UseInfiniteQueryResult;

/** What a paged query has so far. A later page's failure leaves the earlier ones standing. */
export const soFar = <T,>(query: UseInfiniteQueryResult<T>) => ({
  data: query.data,
  error: query.isFetchNextPageError ? null : query.error,
  refetch: query.refetch,
});

/** Returns what fetches the next page, if one can be fetched now. */
export const more = (query: Pages) =>
  query.hasNextPage && !query.isFetching && !query.isError ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined;

/** Ends a paged list by saying whether it is complete. */
export function ListEnd({ query, children }: { query: Pages; children: string }) {
  if (query.isFetchNextPageError) return <Failure what="Loading the rest" error={query.error} retry={query.fetchNextPage} />;
  if (query.isFetchingNextPage) return <Loading />;
  return <p className="list-end">{query.hasNextPage ? "Scroll for more." : children}</p>;
}
