import { Text } from "../parts/Text";

/** Quotes the note with which someone acknowledged a finding. */
export function Acknowledgement({ note, by }: { note: string; by: string }) {
  return (
    <blockquote className="prewrap">
      <Text>{note}</Text>
      <small>
        Acknowledged by <Text>{by}</Text>
      </small>
    </blockquote>
  );
}
