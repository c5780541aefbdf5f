import { Download } from "lucide-react";
import type { Search } from "../api/queries";
import { Popover } from "../parts/Popover";
import { parameters } from "../parts/search";

const formats = [
  { format: "csv", name: "CSV", about: "For a spreadsheet" },
  { format: "jsonl", name: "JSON Lines", about: "With each event's exact bytes" },
  { format: "bundle", name: "Evidence bundle", about: "A zip with proofs, which anyone can check offline" },
  { format: "codeherder", name: "CodeHerder deliveries", about: "A zip for CodeHerder's own checks" },
];

export function Export({ search, disabled }: { search: Search; disabled: boolean }) {
  return (
    <Popover
      disabled={disabled}
      label={
        <>
          <Download /> Export
        </>
      }
    >
      {(close) => (
        <div className="menu">
          {formats.map(({ format, name, about }) => (
            <a key={format} download href={`/api/export?${parameters({ ...search, format })}`} onClick={close}>
              {name}
              <small>{about}</small>
            </a>
          ))}
        </div>
      )}
    </Popover>
  );
}
