import { useQuery } from "@tanstack/react-query";
import { Download, ListTree } from "lucide-react";
import { Link, useParams } from "react-router";
import type { TrailEvent } from "../api/client";
import { delivery, event, retention } from "../api/queries";
import { Answer, Warnings } from "../parts/Answer";
import { Filter } from "../parts/Filter";
import { local, plural } from "../parts/format";
import { Card, Field, Screen } from "../parts/Screen";
import { senderQuery } from "../parts/search";
import { LongText, Text } from "../parts/Text";
import { Bytes } from "./Bytes";
import { Redacted } from "./Redacted";

export function EventScreen() {
  const position = Number(useParams().position);
  const stored = useQuery(event(position));
  // A sender can choose this type too, so the trail's own list decides.
  const doubtful = stored.data?.type === "redacted";
  const custody = useQuery({ ...retention, enabled: doubtful });
  const redaction = custody.data?.redactions.find((r) => r.position === position);
  const query = doubtful && !custody.data ? { ...custody, data: undefined } : stored;
  return (
    <Screen
      title={`Event ${position}`}
      parent={{ title: "Events", to: "/events" }}
      actions={
        query.data &&
        !redaction && (
          <>
            <a className="button" download={`event-${position}.proof.json`} href={`/api/events/${position}/proof`}>
              <Download /> Proof
            </a>
            {query.data.session && query.data.auid && (
              <Link className="button primary" to="login">
                <ListTree /> See the whole login
              </Link>
            )}
          </>
        )
      }
    >
      <Answer query={query} what="Reading the event">
        {(e) => (
          <>
            <Warnings of={{ warnings: e.warnings ?? [] }} />
            {redaction ? (
              <Redacted {...redaction} />
            ) : (
              <p className="card headline mono prewrap">
                <LongText limit={5000}>{e.text}</LongText>
              </p>
            )}
            <div className="columns">
              <Columns e={e} />
              <div className="stack">
                <Card title="Time">
                  <dl className="fields">
                    <Clock name="Occurred" time={e.occurred_at} />
                    <Clock name="Received" time={e.received_at} />
                  </dl>
                </Card>
                <Delivery position={position} />
              </div>
            </div>
            {!redaction && <Bytes position={position} />}
          </>
        )}
      </Answer>
    </Screen>
  );
}

function Columns({ e }: { e: TrailEvent }) {
  // An id or a session's number means something only on its own sender.
  const ofSender = { q: senderQuery(e) };
  const row = (name: string, column: Exclude<keyof TrailEvent, "position" | "warnings">, within?: typeof ofSender) =>
    e[column] && (
      <Field name={name}>
        <Filter column={column} value={e[column]} within={within} />
      </Field>
    );
  return (
    <Card title="Fields">
      <dl className="fields values">
        {row("Actor", "actor")}
        {(e.auid || e.uid) && (
          <Field name="User ids">
            <span className="muted">logged in as auid</span> {e.auid ? <Filter column="auid" value={e.auid} /> : "unknown"}
            <span className="muted">, ran as uid</span> {e.uid ? <Filter column="uid" value={e.uid} /> : "unknown"}
          </Field>
        )}
        {row("Type", "type")}
        {row("Target", "target")}
        {row("Outcome", "outcome")}
        {row("Program", "exe")}
        {row("Address", "ip")}
        {row("Source", "source")}
        {row("Sender", "sender")}
        {row("Session", "session", ofSender)}
        {row("Id", "id", ofSender)}
      </dl>
    </Card>
  );
}

function Clock({ name, time }: { name: string; time: string }) {
  return (
    <Field name={name}>
      <time className="mono">{time.replace("T", " ").replace("Z", " UTC")}</time>
      <small>{local(time)} in your zone</small>
    </Field>
  );
}

function Delivery({ position }: { position: number }) {
  return (
    <Card title="Delivery">
      <Answer query={useQuery(delivery(position))} what="Reading the delivery">
        {(d) => (
          <dl className="fields">
            <Field name="Came by">
              <code>{d.via}</code>, as kind <code>{d.kind}</code>
            </Field>
            <Field name="Body">
              {plural(d.size, "byte")}, starting with <Link to={`/events/${d.position}`}>event {d.position}</Link>
            </Field>
            <Field name="This event">
              {plural(d.event_length, "byte")} from offset {d.event_start}
            </Field>
            {Object.entries(d.headers).map(([name, values]) => (
              <Field key={name} name={name}>
                <code>
                  <Text>{values.join(", ")}</Text>
                </code>
              </Field>
            ))}
          </dl>
        )}
      </Answer>
    </Card>
  );
}
