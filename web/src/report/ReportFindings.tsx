import { Link } from "react-router";
import type { Schema } from "../api/client";
import { Acknowledgement } from "../findings/Acknowledgement";
import { stateTones } from "../findings/FindingRows";
import { Badge } from "../parts/Badge";
import { senderLabel, utc, words } from "../parts/format";
import { Rows } from "../parts/Rows";
import { Text } from "../parts/Text";

/** Lists the findings that bear on a report's period. */
export function ReportFindings({ findings }: { findings: Schema["Report"]["findings"] }) {
  if (findings.length === 0) return <p className="muted">None bears on this period.</p>;
  return (
    <Rows label="Findings" columns={["Finding", "Sender", "State", "Opened (UTC)", "What was wrong"]} rows={findings}>
      {(finding) => [
        <Link to={`/findings/${finding.id}`}>{words(finding.kind)}</Link>,
        <code>
          <Text>{senderLabel(finding)}</Text>
        </code>,
        <Badge tone={stateTones[finding.state]}>{words(finding.state)}</Badge>,
        <time>{utc(finding.opened_at)}</time>,
        <>
          <Text>{finding.detail}</Text>
          {finding.acknowledged_by && <Acknowledgement note={finding.note} by={finding.acknowledged_by} />}
        </>,
      ]}
    </Rows>
  );
}
