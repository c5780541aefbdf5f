import { answer, api } from "../api/client";
import { NoteForm } from "../parts/NoteForm";
import { Card } from "../parts/Screen";
import { Acknowledgement } from "./Acknowledgement";
import type { Finding } from "./FindingRows";

/** Says what to do about a finding, and lets an administrator acknowledge it. */
export function Remedy({ finding }: { finding: Finding }) {
  return (
    <Card title="What to do">
      <div className="stack">
        <Advice finding={finding} />
        {finding.state === "open" && <AcknowledgeForm finding={finding} />}
        {finding.state === "acknowledged" && <Acknowledgement note={finding.note} by={finding.acknowledged_by} />}
      </div>
    </Card>
  );
}

function Advice({ finding }: { finding: Finding }) {
  if (finding.state !== "resolved") return <p>{markCode(finding.advice)}</p>;
  if (finding.kind === "outage") return <p>Nothing: each of its outages has a cause.</p>;
  return <p>Nothing: it has put itself right.</p>;
}

/** Sets the text between each pair of backticks as code. */
function markCode(text: string) {
  return text.split("`").map((part, index) => {
    const betweenBackticks = index % 2 === 1;
    return betweenBackticks ? <code key={index}>{part}</code> : part;
  });
}

function AcknowledgeForm({ finding }: { finding: Finding }) {
  function acknowledge(note: string) {
    // The position lets the server refuse if evidence has arrived that this page has not shown.
    const body = { note, position: finding.position };
    return answer(api.POST("/api/findings/{id}/acknowledge", { params: { path: { id: finding.id } }, body }));
  }

  const prompt =
    finding.kind === "outage"
      ? "Explain each outage in the list. To set this aside without that, say why."
      : "What was the cause, and what did you do?";
  return <NoteForm action="Acknowledge" prompt={prompt} record={acknowledge} />;
}
