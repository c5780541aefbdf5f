import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";
import type { Schema } from "../api/client";
import { senders } from "../api/queries";
import { Ago } from "../parts/Ago";
import { Answer } from "../parts/Answer";
import { Badge, type Tone } from "../parts/Badge";
import { count, duration, plural, senderLabel, words } from "../parts/format";
import { LongTable } from "../parts/LongTable";
import { Empty, Screen } from "../parts/Screen";
import { eventsAt, parameters, senderQuery } from "../parts/search";
import { Text } from "../parts/Text";
import { Connect } from "./Connect";
import { Refusals } from "./Refusals";
import { Retire } from "./Retire";

type Sender = Schema["Sender"];

const tones: Record<Sender["status"], Tone> = {
  silent: "alarm",
  never: "waiting",
  returned: "waiting",
  quiet: "waiting",
  active: "well",
  imported: "past",
  closed: "past",
  retired: "past",
};

export function SendersScreen() {
  return (
    <Screen title="Senders">
      <Answer query={useQuery(senders)} what="Listing the senders">
        {(data) => (
          <>
            {data.senders.every((s) => s.status === "never") && <Connect />}
            <Refusals sources={data.sources} />
            {data.senders.length > 0 && <Listing all={data.senders} />}
          </>
        )}
      </Answer>
    </Screen>
  );
}

function Listing({ all }: { all: Sender[] }) {
  const [params, setParams] = useSearchParams();
  const [name, status] = [params.get("name") ?? "", params.get("status") ?? ""];
  const rows = all.filter(
    (s) => (!status || s.status === status) && senderLabel(s).toLowerCase().includes(name.trim().toLowerCase()),
  );
  const statuses = Object.keys(tones).map((each) => ({ each, n: all.filter((s) => s.status === each).length }));
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Find a sender"
          placeholder="Find a sender"
          defaultValue={name}
          onChange={(e) => setParams(parameters({ name: e.target.value, status }), { replace: true, preventScrollReset: true })}
        />
        <nav className="chips" aria-label="Statuses">
          {[{ each: "", n: all.length }, ...statuses.filter(({ n }) => n > 0)].map(({ each, n }) => (
            <Link key={each} to={`?${parameters({ name, status: each })}`} aria-current={each === status}>
              {words(each || "all")} {count(n)}
            </Link>
          ))}
        </nav>
      </div>
      <div className="card flush">
        {rows.length === 0 ? (
          <Empty title="No sender matches">Shorten the name, or choose another status.</Empty>
        ) : (
          <LongTable
            label="Senders"
            className="senders"
            columns={["Last delivery", "Sender", "Status", "How far it is proven", "Events", "Action"]}
            rows={rows}
            keyOf={(s) => `${s.source}/${s.sender}`}
          >
            {(s) => <Row s={s} />}
          </LongTable>
        )}
      </div>
    </>
  );
}

function Row({ s }: { s: Sender }) {
  return (
    <>
      <td>
        <strong>{s.last_seen_at ? <Ago time={s.last_seen_at} /> : "Never"}</strong>
        {s.silent_after_seconds !== null && <small>Silent after {duration(s.silent_after_seconds)}</small>}
      </td>
      <td>
        <Link className="mono" to={eventsAt({ q: senderQuery(s) })}>
          <Text>{senderLabel(s)}</Text>
        </Link>
        {s.token && (
          <small>
            Credential: <Text>{s.token}</Text>
          </small>
        )}
      </td>
      <td className="badges">
        {!s.findings.some((f) => f.kind === s.status) && <Badge tone={tones[s.status]}>{words(s.status)}</Badge>}
        {s.findings.map((f) => (
          <Link key={f.id} to={`/findings/${f.id}`}>
            <Badge tone={f.state === "open" ? "alarm" : "past"}>
              {words(f.kind)}
              {f.state === "acknowledged" && ", acknowledged"}
            </Badge>
          </Link>
        ))}
      </td>
      <td className="wide">
        {s.standing ? (
          <Text>{s.standing.summary}</Text>
        ) : (
          s.events > 0 && <span className="muted">received only: it has no proof of its own</span>
        )}
      </td>
      <td className="number" title={plural(s.events, "event")}>
        {count(s.events)}
      </td>
      <td className="number">{s.status !== "never" && <Retire sender={s} />}</td>
    </>
  );
}
