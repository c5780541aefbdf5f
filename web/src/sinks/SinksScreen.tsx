import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { me, sinks } from "../api/queries";
import { Ago } from "../parts/Ago";
import { Answer, Failure, Notice } from "../parts/Answer";
import { Badge } from "../parts/Badge";
import { count, plural, words } from "../parts/format";
import { NoteForm } from "../parts/NoteForm";
import { Popover } from "../parts/Popover";
import { Card, Field, Screen } from "../parts/Screen";
import { eventsAt } from "../parts/search";
import { Text } from "../parts/Text";

type Sink = Schema["Sink"];

const tones = { healthy: "well", untried: "past", lagging: "waiting", failing: "alarm" } as const;

export function SinksScreen() {
  return (
    <Screen title="Sinks">
      <Answer query={useQuery(sinks)} what="Listing the sinks">
        {(all) => (all.length === 0 ? <AddOne /> : all.map((s) => <SinkCard key={s.sink} s={s} />))}
      </Answer>
    </Screen>
  );
}

function SinkCard({ s }: { s: Sink }) {
  const admin = useQuery(me).data?.role === "admin";
  const params = { path: { name: s.sink } };
  const summary = useMutation({ mutationFn: () => answer(api.POST("/api/sinks/{name}/summary", { params })) });
  const actions = admin && (
    <>
      {["slack", "email"].includes(s.kind) && <button onClick={() => summary.mutate()}>Send a summary</button>}
      <Move s={s} />
    </>
  );
  return (
    <Card title={s.sink} aside={actions}>
      <div className="stack">
        <dl className="facts">
          <Field name="Status">
            <Badge tone={tones[s.status]}>{words(s.status)}</Badge>
          </Field>
          <Field name="Kind">{words(s.kind)}</Field>
          <Field name="Done up to">{s.last_seq === null ? "Nothing yet" : `Position ${count(s.last_seq)}`}</Field>
          <Field name="Behind by">{plural(s.lag, "position")}</Field>
          <Field name="Last success">{s.last_success_at ? <Ago time={s.last_success_at} /> : "Never"}</Field>
          {s.last_error_at && (
            <Field name="Last error">
              <code>{s.last_error}</code>, <Ago time={s.last_error_at} />
            </Field>
          )}
        </dl>
        <p className="muted">
          {s.q ? "It sends " : "It sends every event."}
          <Link className="mono prewrap" to={eventsAt({ q: s.q })} hidden={!s.q}>
            <Text>{s.q}</Text>
          </Link>
        </p>
        {s.status === "failing" && (
          <p>It stays failing until the receiver takes a message. Cairn skips nothing, and its log has the cause in full.</p>
        )}
        {s.status === "untried" && <p>It has had nothing to send, so nobody knows yet whether its receiver can be reached.</p>}
        {summary.error && <Failure what="Asking for a summary" error={summary.error} />}
        {summary.isSuccess && <Notice>A summary is on its way.</Notice>}
      </div>
    </Card>
  );
}

function Move({ s }: { s: Sink }) {
  const [to, setTo] = useState("");
  const move = (note: string) =>
    answer(api.POST("/api/sinks/{name}/move", { params: { path: { name: s.sink } }, body: { to, note } }));
  return (
    <Popover label="Move…">
      {(close) => (
        <div className="stack">
          <label>
            Go on from
            <input placeholder="A position, beginning or now" value={to} onChange={(e) => setTo(e.target.value)} />
          </label>
          <NoteForm
            action="Move"
            prompt="Going back sends events again; going on skips them. Why?"
            record={move}
            onDone={close}
          />
        </div>
      )}
    </Popover>
  );
}

function AddOne() {
  return (
    <Card title="No sink is configured">
      <div className="stack steps">
        <p>
          Nobody hears of a finding unless they look here. Add a sink to the file that you give as <code>--config</code>, and send
          the server SIGHUP.
        </p>
        <h3>Tell a Slack or Mattermost channel</h3>
        <pre>{`[[sink]]
name = "chat"
kind = "slack"
url_file = "slack-url.secret"`}</pre>
        <h3>Copy every event to another system</h3>
        <pre>{`[[sink]]
name = "siem"
kind = "webhook"
url = "https://siem.example/in"
secret_file = "siem.secret"`}</pre>
      </div>
    </Card>
  );
}
