import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { me } from "../api/queries";
import { Failure } from "./Answer";

interface Props {
  /** The button's label. */
  action: string;
  prompt: string;
  record: (note: string) => Promise<unknown>;
  onDone?: () => void;
  initial?: string;
  /** Fields that go before the note. */
  children?: ReactNode;
}

/** Takes an admin's decision, with the note that goes into the trail. */
export function NoteForm({ action, prompt, record, onDone, initial = "", children }: Props) {
  const client = useQueryClient();
  const role = useQuery(me).data?.role;
  const [note, setNote] = useState(initial);
  const { mutate, error, isPending } = useMutation({
    mutationFn: record,
    onSuccess: onDone,
    onSettled: () => client.invalidateQueries(),
  });
  if (role !== "admin") return <p className="muted">Only an administrator can {action.toLowerCase()} this.</p>;
  return (
    <form
      className="stack"
      onSubmit={(e) => {
        e.preventDefault();
        mutate(note);
      }}
    >
      {children}
      <label>
        {prompt}
        <textarea required rows={3} value={note} onChange={(e) => setNote(e.target.value)} />
      </label>
      {error && <Failure what="Recording it" error={error} />}
      <button className="primary" disabled={isPending}>
        {action}
      </button>
    </form>
  );
}
