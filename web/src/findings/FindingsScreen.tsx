import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";
import { findings } from "../api/queries";
import { Answer } from "../parts/Answer";
import { count, words } from "../parts/format";
import { Empty, Screen } from "../parts/Screen";
import { FindingRows } from "./FindingRows";

const states = [
  { state: "open", about: "A gap, a rollback or a silent sender would be listed here until a person has dealt with it." },
  { state: "acknowledged", about: "A finding moves here when a person has dealt with it, and reopens on new evidence." },
  { state: "resolved", about: "A finding moves here when it puts itself right, as when a late delivery arrives." },
] as const;

export function FindingsScreen() {
  const [params] = useSearchParams();
  const chosen = states.find(({ state }) => state === params.get("state")) ?? states[0];
  return (
    <Screen title="Findings" actions={<Link to="/outages">Cairn's own outages</Link>}>
      <Answer query={useQuery(findings)} what="Listing the findings">
        {(all) => {
          const rows = all.filter((f) => f.state === chosen.state);
          return (
            <>
              <nav className="chips" aria-label="States">
                {states.map(({ state }) => (
                  <Link key={state} to={`?state=${state}`} aria-current={state === chosen.state}>
                    {words(state)} {count(all.filter((f) => f.state === state).length)}
                  </Link>
                ))}
              </nav>
              <div className="card flush">
                {rows.length > 0 ? (
                  <FindingRows label="Findings" rows={rows} />
                ) : (
                  <Empty title={`No finding is ${chosen.state}`}>{chosen.about}</Empty>
                )}
              </div>
            </>
          );
        }}
      </Answer>
    </Screen>
  );
}
