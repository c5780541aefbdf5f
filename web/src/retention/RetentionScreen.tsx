import { useQuery } from "@tanstack/react-query";
import type { Schema } from "../api/client";
import * as queries from "../api/queries";
import { Answer } from "../parts/Answer";
import { Badge, type Tone } from "../parts/Badge";
import { count, words } from "../parts/format";
import { Rows } from "../parts/Rows";
import { Card, Screen } from "../parts/Screen";
import { policy, RedactionRows } from "./Custody";
import { Holds } from "./Holds";

type Retention = Schema["Retention"];
type Month = Retention["months"][number];

export function RetentionScreen() {
  const query = useQuery(queries.retention);
  return (
    <Screen title="Retention">
      <Answer query={query} what="Reading the retention plan">
        {(retention) => (
          <>
            <Policy retention={retention} />
            <Holds holds={retention.holds} />
            <Card title="Months">
              <Months months={retention.months} />
            </Card>
            <Card title="Redactions">
              <Redactions redactions={retention.redactions} />
            </Card>
          </>
        )}
      </Answer>
    </Screen>
  );
}

function Policy({ retention }: { retention: Retention }) {
  return (
    <div className="card stack">
      <p className="headline">{policy(retention)}</p>
      <p className="muted">
        Months go by when events arrived. The configuration sets <code>retention_months</code>, and <code>[archive]</code>.
      </p>
    </div>
  );
}

const places: Record<Month["place"], { tone: Tone; label: string }> = {
  database: { tone: "well", label: "In the database" },
  restored: { tone: "well", label: "Restored" },
  archive: { tone: "waiting", label: "In the archive" },
  dropped: { tone: "past", label: "Dropped" },
};

/** These words go before the server's reason for what it will do with a month. */
const actionPrefixes = { keep: "", archive: "Due to be archived: ", drop: "Due to be dropped: " };

/** Lists the months, newest first, with where each one is and what becomes of it. */
function Months({ months }: { months: Month[] }) {
  if (months.length === 0) return <p className="muted">No event has arrived yet.</p>;
  return (
    <Rows label="Months" columns={["Month", "Where", "Positions", "What becomes of it"]} rows={months.toReversed()}>
      {(month) => [
        <time>{month.month}</time>,
        <Badge tone={places[month.place].tone}>{places[month.place].label}</Badge>,
        `${count(month.first_position)} to ${count(month.last_position)}`,
        words(actionPrefixes[month.action] + month.why),
      ]}
    </Rows>
  );
}

function Redactions({ redactions }: { redactions: Retention["redactions"] }) {
  if (redactions.length > 0) return <RedactionRows rows={redactions.toReversed()} />;
  return (
    <p className="muted">
      No event has been erased. <code>cairn redact</code> erases one that holds a secret, and it is then listed here.
    </p>
  );
}
