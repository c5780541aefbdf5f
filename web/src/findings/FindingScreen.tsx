import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { answer, api } from "../api/client";
import { events, findings } from "../api/queries";
import { Answer } from "../parts/Answer";
import { Badge } from "../parts/Badge";
import { utc, words } from "../parts/format";
import { NoteForm } from "../parts/NoteForm";
import { Card, Empty, Field, Screen } from "../parts/Screen";
import { eventsAt, term } from "../parts/search";
import { LongText, Text } from "../parts/Text";
import { Damage, type Harm } from "./Damage";
import { Evidence } from "./Evidence";
import { type Finding, SenderLink, stateTones } from "./FindingRows";
import { Outages } from "./Outages";

export function FindingScreen() {
  const { id } = useParams();
  const query = useQuery(findings);
  const finding = query.data?.find((f) => f.id === id);
  return (
    <Screen title={finding ? words(finding.kind) : "Finding"} parent={{ title: "Findings", to: "/findings" }}>
      <Answer query={query} what="Reading the finding">
        {() =>
          finding ? (
            <Details finding={finding} />
          ) : (
            <Empty title="No finding has this id">
              <Link to="/findings">See all findings</Link>
            </Empty>
          )
        }
      </Answer>
    </Screen>
  );
}

function Details({ finding: f }: { finding: Finding }) {
  return (
    <>
      <div className="card stack">
        <p className="headline">
          <Text>{f.detail}</Text>
        </p>
        <dl className="facts">
          <Field name="State">
            <Badge tone={stateTones[f.state]}>{words(f.state)}</Badge>
          </Field>
          <Field name="Sender">
            <SenderLink finding={f} />
          </Field>
          <Field name="Opened">{utc(f.opened_at)} UTC</Field>
          <Field name="Last changed">{utc(f.changed_at)} UTC</Field>
        </dl>
      </div>
      <div className="columns">
        {f.kind === "outage" ? (
          <Outages />
        ) : (
          <Card title="Evidence">
            {f.kind === "damage" ? <Damage {...(f.evidence as Harm)} /> : <Evidence value={f.evidence} />}
          </Card>
        )}
        <div className="stack">
          <Card title="What to do">
            <Remedy finding={f} />
          </Card>
          <History key={f.position} id={f.id} />
        </div>
      </div>
    </>
  );
}

function Remedy({ finding: f }: { finding: Finding }) {
  // With the position, the server refuses to acknowledge evidence that this page has not shown.
  const acknowledge = (note: string) =>
    answer(api.POST("/api/findings/{id}/acknowledge", { params: { path: { id: f.id } }, body: { note, position: f.position } }));
  return (
    <div className="stack">
      <p>
        {f.state === "resolved"
          ? `Nothing: ${f.kind === "outage" ? "each of its outages has a cause" : "it has put itself right"}.`
          : f.advice.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}
      </p>
      {f.state === "open" && (
        <NoteForm
          action="Acknowledge"
          prompt={
            f.kind === "outage"
              ? "Explain each outage in the list. To set this aside without that, say why."
              : "What was the cause, and what did you do?"
          }
          record={acknowledge}
        />
      )}
      {f.state === "acknowledged" && (
        <blockquote className="prewrap">
          <Text>{f.note}</Text>
          <small>
            Acknowledged by <Text>{f.acknowledged_by}</Text>
          </small>
        </blockquote>
      )}
    </div>
  );
}

const recent = 10;

function History({ id }: { id: string }) {
  const search = { q: `source:cairn ${term("id", id)}` };
  return (
    <Card title="History" aside={<Link to={eventsAt(search)}>All its events</Link>}>
      <Answer query={useInfiniteQuery(events(search))} what="Reading the history">
        {({ pages }) => {
          const changes = pages[0]?.events ?? [];
          return (
            <ol className="history">
              {changes.slice(0, recent).map((e) => (
                <li key={e.position}>
                  <Link className="mono" to={`/events/${e.position}`}>
                    {utc(e.occurred_at)} UTC
                  </Link>{" "}
                  {e.actor && <Text>{e.actor}</Text>}
                  <p>
                    <LongText>{e.text}</LongText>
                  </p>
                </li>
              ))}
              {changes.length > recent && <li className="muted">Those are the latest {recent} changes.</li>}
            </ol>
          );
        }}
      </Answer>
    </Card>
  );
}
