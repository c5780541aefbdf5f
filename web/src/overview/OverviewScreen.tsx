import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearchParams } from "react-router";
import { findings, histogram, refetchInterval, senders, top } from "../api/queries";
import { FindingRows } from "../findings/FindingRows";
import { Answer, Warnings } from "../parts/Answer";
import { count } from "../parts/format";
import { Histogram } from "../parts/Histogram";
import { Ranking } from "../parts/Ranking";
import { Card, Empty, Screen } from "../parts/Screen";
import { eventsAt, fromSenders } from "../parts/search";
import { Connect } from "../senders/Connect";
import { TroubledSinks } from "../sinks/TroubledSinks";
import { Verdict } from "./Verdict";

export function OverviewScreen() {
  const empty = useQuery(senders).data?.senders.every((s) => s.status === "never");
  return (
    <Screen title="Overview">
      <Verdict />
      <TroubledSinks />
      <OpenFindings />
      {empty ? <Connect /> : <Activity />}
    </Screen>
  );
}

const fewFindings = 5;

function OpenFindings() {
  const open = useQuery(findings).data?.filter((f) => f.state === "open") ?? [];
  if (open.length === 0) return null;
  return (
    <section className="card flush" aria-label="Needs a person">
      <div className="heading">
        <h2>Needs a person</h2>
        <div className="actions">{open.length > fewFindings && <Link to="/findings">All {count(open.length)}</Link>}</div>
      </div>
      <FindingRows label="Open findings" rows={open.slice(0, fewFindings)} />
    </section>
  );
}

const periods = { "-24h": "24 hours", "-7d": "7 days", "-30d": "30 days", "-365d": "A year" };
const rankings = { actor: "Top actors", sender: "Top senders", exe: "Top commands" };

function Activity() {
  const navigate = useNavigate();
  const from = useSearchParams()[0].get("from") ?? "-24h";
  const search = { q: fromSenders, from, to: "now" };
  const counts = useQuery({ ...histogram(search), refetchInterval });
  const values = useQuery({ ...top(search, Object.keys(rankings), 7), refetchInterval });
  return (
    <>
      <Warnings of={counts.data} />
      <Card
        title="Activity"
        aside={
          <nav className="chips" aria-label="Period">
            {Object.entries(periods).map(([start, name]) => (
              <Link key={start} to={`?from=${start}`} aria-current={start === from} preventScrollReset>
                {name}
              </Link>
            ))}
          </nav>
        }
      >
        <Answer query={counts} what="Counting">
          {(data) =>
            data.count > 0 ? (
              <Histogram data={data} height={150} onZoom={(range) => void navigate(eventsAt({ q: "", ...range }))} />
            ) : (
              <Empty title="No event is dated in this period">
                <Link to="/events">Search all time</Link>
              </Empty>
            )
          }
        </Answer>
      </Card>
      <Answer query={values} what="Ranking">
        {(data) => (
          <div className="columns three">
            {Object.entries(rankings).map(([column, title]) => (
              <Card key={column} title={title}>
                <Ranking column={column} values={data[column]} within={{ q: "", from }} />
              </Card>
            ))}
          </div>
        )}
      </Answer>
    </>
  );
}
