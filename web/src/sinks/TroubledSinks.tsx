import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { sinks } from "../api/queries";
import { Notice } from "../parts/Answer";

/** A sink that fails may be the one that would have told someone. */
export function TroubledSinks() {
  return useQuery(sinks).data?.map(
    ({ sink, status }) =>
      (status === "failing" || status === "lagging") && (
        <Notice key={sink}>
          The sink <Link to="/sinks">{sink}</Link> is {status}.
        </Notice>
      ),
  );
}
