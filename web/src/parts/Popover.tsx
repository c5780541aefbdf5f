import { type ReactNode, useId, useState } from "react";

interface Props {
  label: ReactNode;
  className?: string;
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button that opens a panel. The browser handles focus, Escape and clicks outside. */
export function Popover({ label, className, disabled, children }: Props) {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" popoverTarget={id} className={className} disabled={disabled}>
        {label}
      </button>
      <div id={id} popover="auto" onBeforeToggle={(e) => setOpen(e.newState === "open")}>
        {open && children(() => document.getElementById(id)?.hidePopover())}
      </div>
    </>
  );
}
