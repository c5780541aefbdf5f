import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { Link, useParams } from "react-router";
import { hasStatus, type Schema } from "../api/client";
import { story } from "../api/queries";
import { Happening } from "../events/EventList";
import { Answer, Notice, Warnings } from "../parts/Answer";
import { Filter } from "../parts/Filter";
import { utc } from "../parts/format";
import { LongTable } from "../parts/LongTable";
import { ListEnd, more, soFar } from "../parts/paging";
import { Empty, Field, Screen } from "../parts/Screen";
import { senderQuery } from "../parts/search";
import { grow } from "./tree";

/** How many events to load unasked, in search of the one that led here. */
const lookAhead = 20_000;

export function StoryScreen() {
  const position = Number(useParams().position);
  const pages = useInfiniteQuery(story(position));
  const rows = useMemo(() => grow(pages.data?.pages.flatMap((page) => page.events) ?? []), [pages.data]);
  const current = rows.findIndex((row) => row.position === position);
  const next = more(pages);
  useEffect(() => {
    if (current < 0 && rows.length < lookAhead) next?.();
  }, [current, rows.length, next]);

  const login = pages.data?.pages[0]?.login;
  return (
    <Screen title="The whole login" parent={{ title: `Event ${position}`, to: `/events/${position}` }}>
      {hasStatus(pages.error, 404) ? (
        <Empty title="There is no login to show">{pages.error?.message}</Empty>
      ) : (
        <Answer query={soFar(pages)} what="Reading the login">
          {() => (
            <>
              {login && <Summary login={login} />}
              <Warnings of={pages.data?.pages[0]} />
              {current < 0 && rows.length >= lookAhead && (
                <Notice>This login is long, and event {position} is further down.</Notice>
              )}
              <div className="card flush">
                <LongTable
                  label="The login's events"
                  className="story"
                  columns={["Time (UTC)", "uid", "pid", "Process tree"]}
                  rows={rows}
                  keyOf={(row) => row.position}
                  onEnd={next}
                  current={current}
                >
                  {({ step, lines, starts }) => (
                    <>
                      <td className="mono">
                        <Link to={`/events/${step.position}`} title={utc(step.occurred_at)}>
                          {step.occurred_at.slice(11, 23)}
                        </Link>
                      </td>
                      <td className="mono clipped">
                        {step.uid === "0" ? <span className="tag root">root</span> : <Filter column="uid" value={step.uid} />}
                      </td>
                      <td className="mono muted clipped">{step.pid}</td>
                      <td className={starts ? "mono branch starts" : "mono branch"}>
                        {lines.map((line, depth) => (
                          <i key={depth} className={line} />
                        ))}
                        <Happening event={step} />
                      </td>
                    </>
                  )}
                </LongTable>
                <ListEnd query={pages}>That is all of this login so far.</ListEnd>
              </div>
            </>
          )}
        </Answer>
      )}
    </Screen>
  );
}

function Summary({ login }: { login: Schema["Login"] }) {
  return (
    <div className="card stack login">
      <dl className="facts">
        <Field name="Who logged in">
          <Filter column="actor" value={login.actor} /> <span className="muted">auid {login.auid}</span>
        </Field>
        <Field name="Host">
          <Filter column="sender" value={login.sender} />
        </Field>
        <Field name="Session">
          <Filter column="session" value={login.session} within={{ q: senderQuery(login) }} />
        </Field>
        <Field name="First event">{login.from && `${utc(login.from)} UTC`}</Field>
        <Field name="Last event">{login.to && `${utc(login.to)} UTC`}</Field>
      </dl>
      <p className="muted">
        Oldest first, across su and sudo. A dotted line is a guess, where the parent process left no record.
      </p>
    </div>
  );
}
