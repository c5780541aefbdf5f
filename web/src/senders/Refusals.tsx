import type { Schema } from "../api/client";
import { Ago } from "../parts/Ago";
import { Notice } from "../parts/Answer";
import { plural } from "../parts/format";
import { Text } from "../parts/Text";

export function Refusals({ sources }: { sources: Schema["Source"][] }) {
  return sources.map(
    ({ name, refused }) =>
      refused.last_at && (
        <Notice key={name}>
          Source <code>{name}</code> has refused <strong>{plural(refused.count, "credential")}</strong>. The last was{" "}
          <Ago time={refused.last_at} />, from <code>{refused.last_peer}</code>: <Text>{refused.last_reason}</Text>.
        </Notice>
      ),
  );
}
