import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { me, outages } from "../api/queries";
import { Answer } from "../parts/Answer";
import { Badge } from "../parts/Badge";
import { NoteField, NoteForm } from "../parts/NoteForm";
import { Popover } from "../parts/Popover";
import { Rows } from "../parts/Rows";
import { Card, Screen } from "../parts/Screen";
import { Text } from "../parts/Text";

type Outage = Schema["Outage"];

export function OutagesScreen() {
  return (
    <Screen title="Outages" parent={{ title: "Findings", to: "/findings" }}>
      <Outages />
    </Screen>
  );
}

export function Outages() {
  const admin = useQuery(me).data?.role === "admin";
  return (
    <Card title="Cairn's own outages">
      <Answer query={useQuery(outages)} what="Listing the outages">
        {(all) =>
          all.length > 0 ? (
            <OutageRows rows={all} action={(outage) => admin && <Explain key={outage.id} outage={outage} />} />
          ) : (
            <p className="muted">None is recorded. A time of over 45 seconds in which no instance served would be listed here.</p>
          )
        }
      </Answer>
    </Card>
  );
}

export function OutageRows({ rows, action }: { rows: Outage[]; action?: (outage: Outage) => ReactNode }) {
  return (
    <Rows label="Outages" columns={["What Cairn could tell", "Cause and remedy"]} rows={rows}>
      {(o) => [
        <Link className="filter" to={`/events/${o.id}`}>
          {o.detail}
        </Link>,
        <div className="with-action">
          {o.explained_at ? (
            <blockquote className="prewrap">
              <p>
                <strong>Cause:</strong> <Text>{o.cause}</Text>
              </p>
              <p>
                <strong>Remedy:</strong> <Text>{o.remedy || "none given"}</Text>
              </p>
              <small>
                Explained by <Text>{o.explained_by}</Text>
              </small>
            </blockquote>
          ) : (
            <Badge tone="alarm">No cause recorded</Badge>
          )}
          {action?.(o)}
        </div>,
      ]}
    </Rows>
  );
}

function Explain({ outage: { id, ...before } }: { outage: Outage }) {
  const [cause, setCause] = useState(before.cause);
  const explain = (remedy: string) =>
    answer(api.POST("/api/outages/{id}/explain", { params: { path: { id } }, body: { cause, remedy } }));
  return (
    <Popover className={before.explained_at ? "quiet" : undefined} label={before.explained_at ? "Correct…" : "Explain…"}>
      {(close) => (
        <NoteForm
          action="Record"
          prompt="Remedy: what was done about it?"
          initial={before.remedy}
          record={explain}
          onDone={close}
        >
          <NoteField prompt="Cause: why was Cairn out?" value={cause} onChange={setCause} />
        </NoteForm>
      )}
    </Popover>
  );
}
