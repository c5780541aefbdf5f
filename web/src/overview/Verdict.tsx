import { useQuery } from "@tanstack/react-query";
import { ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-react";
import { findings, integrity } from "../api/queries";
import { Ago } from "../parts/Ago";
import { Answer } from "../parts/Answer";
import { plural } from "../parts/format";
import { Lines } from "../parts/Text";

/** Says in one sentence whether the trail is whole. Cairn's own copy can be whole while a sender's record is not. */
export function Verdict() {
  const [checked, found] = [useQuery(integrity), useQuery(findings)];
  return (
    <Answer query={checked} what="Checking the trail">
      {({ state, checked_at, full_pass_at, events, problems, acknowledged: accepted, unchecked }) => (
        <Answer query={found} what="Listing the findings">
          {(all) => {
            const open = all.filter((f) => f.state === "open").length;
            const acknowledged = all.filter((f) => f.state === "acknowledged").length;
            const alarming = state === "damaged" || open > 0;
            // Damage that a person has accepted is still damage, and what was not read is not known.
            const doubt = state === "whole" && accepted.length + unchecked.length > 0;
            const whole = state === "whole" && !doubt;
            const Icon = alarming ? ShieldAlert : whole ? ShieldCheck : ShieldQuestion;
            const when = checked_at && <Ago time={checked_at} />;
            return (
              <section
                className={`card verdict ${alarming ? "alarm" : whole ? "whole" : ""}`}
                aria-label="The state of the trail"
              >
                <Icon />
                <div>
                  <p className="headline">
                    {whole && <>The stored trail is whole, as checked {when}</>}
                    {doubt &&
                      (accepted.length > 0 ? (
                        <>The stored trail has faults that a person has acknowledged, as checked {when}</>
                      ) : (
                        "Part of the stored trail could not be checked"
                      ))}
                    {state === "damaged" && <>The stored trail is damaged, as checked {when}</>}
                    {state === "unchecked" && "The stored trail has not been checked yet"}
                    {open > 0 && `, ${whole ? "but" : "and"} ${plural(open, "finding needs", "findings need")} a person`}.
                  </p>
                  <p className="muted">
                    {state === "whole" && `${plural(events, "event")} checked against the signed ledger. `}
                    {full_pass_at ? (
                      <>
                        The last pass over all of it ended <Ago time={full_pass_at} />.
                      </>
                    ) : (
                      "The first pass over all of it has not ended."
                    )}
                    {acknowledged > 0 && ` ${plural(acknowledged, "finding stands", "findings stand")} acknowledged.`}
                  </p>
                  <Lines limit={3}>{[...problems, ...accepted]}</Lines>
                  <Lines limit={2}>{unchecked}</Lines>
                </div>
              </section>
            );
          }}
        </Answer>
      )}
    </Answer>
  );
}
