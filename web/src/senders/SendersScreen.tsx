import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";
import * as queries from "../api/queries";
import { Answer } from "../parts/Answer";
import { count, senderLabel, words } from "../parts/format";
import { Screen } from "../parts/Screen";
import { parameters } from "../parts/search";
import { Connect } from "./Connect";
import { Refusals } from "./Refusals";
import { type Sender, SenderTable, statusTones } from "./SenderTable";

export function SendersScreen() {
  const query = useQuery(queries.senders);
  return (
    <Screen title="Senders">
      <Answer query={query} what="Listing the senders">
        {({ senders, sources }) => (
          <>
            {senders.every((sender) => sender.status === "never") && <Connect />}
            <Refusals sources={sources} />
            {senders.length > 0 && <Listing senders={senders} />}
          </>
        )}
      </Answer>
    </Screen>
  );
}

/** A filter chooses senders by part of their name and by their status. An empty field matches every sender. */
interface SenderFilter {
  name: string;
  status: string;
}

function matches(sender: Sender, filter: SenderFilter) {
  if (filter.status && sender.status !== filter.status) return false;
  const wanted = filter.name.trim().toLowerCase();
  return senderLabel(sender).toLowerCase().includes(wanted);
}

/** Lists the senders that match the filter in the page's address. */
function Listing({ senders }: { senders: Sender[] }) {
  const [params, setParams] = useSearchParams();
  const filter = { name: params.get("name") ?? "", status: params.get("status") ?? "" };
  const matching = senders.filter((sender) => matches(sender, filter));

  function setName(name: string) {
    // Typing replaces the address, so that Back does not go through every letter.
    setParams(parameters({ ...filter, name }), { replace: true, preventScrollReset: true });
  }

  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Find a sender"
          placeholder="Find a sender"
          defaultValue={filter.name}
          onChange={(event) => setName(event.target.value)}
        />
        <StatusChips senders={senders} filter={filter} />
      </div>
      <div className="card flush">
        <SenderTable senders={matching} />
      </div>
    </>
  );
}

/** Offers all senders, and each status that some sender has, with their numbers. */
function StatusChips({ senders, filter }: { senders: Sender[]; filter: SenderFilter }) {
  const chips = [{ status: "", label: "All", total: senders.length }];
  for (const status of Object.keys(statusTones)) {
    const total = senders.filter((sender) => sender.status === status).length;
    if (total > 0) chips.push({ status, label: words(status), total });
  }
  return (
    <nav className="chips" aria-label="Statuses">
      {chips.map(({ status, label, total }) => (
        <Link key={status} to={`?${parameters({ ...filter, status })}`} aria-current={status === filter.status}>
          {label} {count(total)}
        </Link>
      ))}
    </nav>
  );
}
