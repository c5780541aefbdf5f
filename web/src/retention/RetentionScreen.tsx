import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, type Schema } from "../api/client";
import { me, retention } from "../api/queries";
import { Answer, Notice } from "../parts/Answer";
import { Badge } from "../parts/Badge";
import { count, words } from "../parts/format";
import { NoteForm } from "../parts/NoteForm";
import { Popover } from "../parts/Popover";
import { Rows } from "../parts/Rows";
import { Card, Screen } from "../parts/Screen";
import { HoldRows, policy, RedactionRows } from "./Custody";

export function RetentionScreen() {
  return (
    <Screen title="Retention">
      <Answer query={useQuery(retention)} what="Reading the retention plan">
        {(r) => (
          <>
            <div className="card stack">
              <p className="headline">{policy(r)}</p>
              <p className="muted">
                Months go by when events arrived. The configuration sets <code>retention_months</code>, and <code>[archive]</code>
                .
              </p>
            </div>
            <Holds holds={r.holds} />
            <Card title="Months">
              {r.months.length > 0 ? <Months months={r.months} /> : <p className="muted">No event has arrived yet.</p>}
            </Card>
            <Card title="Redactions">
              {r.redactions.length > 0 ? (
                <RedactionRows rows={r.redactions.toReversed()} />
              ) : (
                <p className="muted">
                  No event has been erased. <code>cairn redact</code> erases one that holds a secret, and it is then listed here.
                </p>
              )}
            </Card>
          </>
        )}
      </Answer>
    </Screen>
  );
}

const places = {
  database: ["well", "In the database"],
  restored: ["well", "Restored"],
  archive: ["waiting", "In the archive"],
  dropped: ["past", "Dropped"],
} as const;

const due = { keep: "", archive: "Due to be archived: ", drop: "Due to be dropped: " };

function Months({ months }: Pick<Schema["Retention"], "months">) {
  return (
    <Rows label="Months" columns={["Month", "Where", "Positions", "What becomes of it"]} rows={months.toReversed()}>
      {(m) => [
        <time>{m.month}</time>,
        <Badge tone={places[m.place][0]}>{places[m.place][1]}</Badge>,
        `${count(m.first_position)} to ${count(m.last_position)}`,
        words(due[m.action] + m.why),
      ]}
    </Rows>
  );
}

function Holds({ holds }: { holds: Schema["Hold"][] }) {
  const admin = useQuery(me).data?.role === "admin";
  const [warnings, setWarnings] = useState<string[]>([]);
  return (
    <Card title="Legal holds" aside={admin && <Place onPlaced={setWarnings} />}>
      {warnings.length > 0 && <Notice>{warnings.join("; ")}.</Notice>}
      {holds.length > 0 ? (
        <HoldRows rows={holds} action={(hold) => admin && <Lift key={hold.id} id={hold.id} />} />
      ) : (
        <p className="muted">
          None is in force. A hold keeps its months from being dropped, and their events from being redacted.
        </p>
      )}
    </Card>
  );
}

function Place({ onPlaced }: { onPlaced: (warnings: string[]) => void }) {
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const place = async (reason: string) =>
    onPlaced((await answer(api.POST("/api/holds", { body: { from, to, reason } }))).warnings);
  return (
    <Popover label="Place a hold…">
      {(close) => (
        <NoteForm action="Place the hold" prompt="Why must these months be kept?" record={place} onDone={close}>
          <label>
            First month
            <input required placeholder="2026-01" value={from} onChange={(e) => setFrom(e.target.value)} />
          </label>
          <label>
            Last month
            <input placeholder="Empty for no end" value={to} onChange={(e) => setTo(e.target.value)} />
          </label>
        </NoteForm>
      )}
    </Popover>
  );
}

function Lift({ id }: { id: number }) {
  const lift = (reason: string) => answer(api.POST("/api/holds/{id}/lift", { params: { path: { id } }, body: { reason } }));
  return (
    <Popover className="quiet" label="Lift…">
      {(close) => (
        <NoteForm
          action="Lift the hold"
          prompt="Months that are due may be dropped within the hour. Why is the hold over?"
          record={lift}
          onDone={close}
        />
      )}
    </Popover>
  );
}
