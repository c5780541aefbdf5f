import { Link } from "react-router";
import type { Schema } from "../api/client";
import { stateTones } from "../findings/FindingRows";
import { OutageRows } from "../findings/Outages";
import { Badge, type Tone } from "../parts/Badge";
import { count, plural, senderLabel, utc, words } from "../parts/format";
import { Rows } from "../parts/Rows";
import { Card, Field } from "../parts/Screen";
import { eventsAt, senderQuery } from "../parts/search";
import { Lines, Text } from "../parts/Text";
import { HoldRows, policy, RedactionRows } from "../retention/Custody";

type Report = Schema["Report"];

export function Statement({ report: r, signature }: Schema["SignedReport"]) {
  return (
    <>
      <div className="card stack">
        <p className="headline">{r.summary}</p>
        <dl className="facts">
          <Field name="Arrived from">{utc(r.from)} UTC</Field>
          <Field name="Up to">{utc(r.to)} UTC</Field>
          <Field name="Trail">
            <code>{r.trail}</code>
          </Field>
          <Field name="Made">
            {utc(r.made_at)} UTC, for <Text>{r.made_by}</Text>
          </Field>
        </dl>
      </div>
      <Card title="Concerns">{r.concerns.length > 0 ? <Lines>{r.concerns}</Lines> : <p className="muted">None.</p>}</Card>
      <Card title="Senders">
        {r.senders.length > 0 ? <Senders r={r} /> : <p className="muted">None was known in this period.</p>}
      </Card>
      <Card title="Findings">
        {r.findings.length > 0 ? <Findings r={r} /> : <p className="muted">None bears on this period.</p>}
      </Card>
      <Card title="Cairn's own outages">
        {r.outages.length > 0 ? <OutageRows rows={r.outages} /> : <p className="muted">None is recorded in this period.</p>}
      </Card>
      <SelfCheck {...r.self_check} />
      <Retention r={r} />
      <Card title="What this does and does not say">
        <Lines>{r.limits}</Lines>
      </Card>
      <Card title="Checkpoint and signature">
        <div className="stack">
          <p>
            Only the JSON is signed. Check it with <code>cairn verify report FILE --key VKEY</code>, which prints the same
            SHA-256.
          </p>
          <pre>
            <Text>{r.checkpoint}</Text>
          </pre>
          <pre>{signature}</pre>
        </div>
      </Card>
    </>
  );
}

const tones: Record<Schema["ReportSender"]["verdict"], Tone> = {
  faulty: "alarm",
  silent: "alarm",
  nothing: "past",
  unauthenticated: "past",
  imported: "past",
  received: "past",
  partly_proven: "waiting",
  proven: "well",
};

const counts = ["events", "proven", "pending", "received", "imported", "unauthenticated"] as const;

function Senders({ r }: { r: Report }) {
  const numbers = counts.map(words);
  return (
    <Rows label="Senders" columns={["Sender", "Verdict", ...numbers, "Notes"]} numbers={numbers} rows={r.senders}>
      {(s) => [
        <Link className="filter mono" to={eventsAt({ q: senderQuery(s), from: r.from, to: r.to, clock: "received" })}>
          <Text>{senderLabel(s)}</Text>
        </Link>,
        <Badge tone={tones[s.verdict]}>{words(s.verdict)}</Badge>,
        ...counts.map((name) => (s[name] > 0 || name === "events") && count(s[name])),
        [
          ...s.faults.map((kind) => `Finding: ${words(kind).toLowerCase()}.`),
          ...(s.chain ? [`Its chain, over all time: ${s.chain}.`] : []),
          ...s.notes,
        ].join(" "),
      ]}
    </Rows>
  );
}

function Findings({ r }: { r: Report }) {
  return (
    <Rows label="Findings" columns={["Finding", "Sender", "State", "Opened (UTC)", "What was wrong"]} rows={r.findings}>
      {(f) => [
        <Link to={`/findings/${f.id}`}>{words(f.kind)}</Link>,
        <code>
          <Text>{senderLabel(f)}</Text>
        </code>,
        <Badge tone={stateTones[f.state]}>{words(f.state)}</Badge>,
        <time>{utc(f.opened_at)}</time>,
        <>
          <Text>{f.detail}</Text>
          {f.acknowledged_by && (
            <blockquote className="prewrap">
              <Text>{f.note}</Text>
              <small>
                Acknowledged by <Text>{f.acknowledged_by}</Text>
              </small>
            </blockquote>
          )}
        </>,
      ]}
    </Rows>
  );
}

function SelfCheck({ checked_at, full_pass_at, events, problems, acknowledged, unchecked }: Schema["Integrity"]) {
  return (
    <Card title="Cairn's check of its own copy">
      <div className="stack">
        <p>
          {checked_at && full_pass_at
            ? `${plural(events, "event matches", "events match")} the signed ledger, as checked at ${utc(checked_at)} UTC. ` +
              `The last pass over all of it ended at ${utc(full_pass_at)} UTC.`
            : "Its first pass over the whole trail has not ended."}
        </p>
        <Lines>{[...problems, ...acknowledged, ...unchecked]}</Lines>
      </div>
    </Card>
  );
}

function Retention({ r: { retention: k, in_database } }: { r: Report }) {
  return (
    <Card title="Retention">
      <div className="stack">
        <p>
          {policy(k)} The database holds {plural(in_database, "event")} of this period.
        </p>
        <Lines>
          {k.departed.map(
            (d) => `${d.month} was ${d.fate} on ${d.at.slice(0, 10)}, with ${plural(d.events, "event")}, Cairn's own among them.`,
          )}
        </Lines>
        {k.holds.length > 0 && <HoldRows rows={k.holds} />}
        {k.redactions.length > 0 && <RedactionRows rows={k.redactions} />}
      </div>
    </Card>
  );
}
