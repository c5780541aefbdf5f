import { useCombobox } from "downshift";
import { Search } from "lucide-react";
import { useRef, useState } from "react";
import { useKey } from "../parts/keys";
import { Text } from "../parts/Text";
import { type Completion, useCompletions } from "./completions";

interface Props {
  q: string;
  /** The number of characters of q before a syntax error. */
  faultAt?: number;
  onSearch: (q: string) => void;
}

export function QueryBox({ q, faultAt, onSearch }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [draft, setDraft] = useState(q);
  const [drafted, setDrafted] = useState(q);
  if (drafted !== q) {
    setDrafted(q);
    setDraft(q);
  }
  useKey("/", () => holder.current?.querySelector("input")?.select());

  const items = useCompletions(draft);
  const box = useCombobox<Completion>({
    items,
    inputValue: draft,
    selectedItem: null,
    itemToString: (item) => item?.query ?? "",
    // After a column's name, its values are offered at once.
    stateReducer: (_, { changes }) =>
      changes.selectedItem ? { ...changes, isOpen: changes.selectedItem.query.endsWith(":") } : changes,
  });

  const characters = Array.from(q);
  return (
    <div ref={holder} className="query" role="search">
      <Search />
      <label className="unseen" {...box.getLabelProps()}>
        Query
      </label>
      <input
        {...box.getInputProps({
          onChange: (e) => setDraft(e.currentTarget.value),
          onKeyDown: (e) => {
            if (e.key !== "Enter" || e.nativeEvent.isComposing) return;
            // The library would tell of a choice only after the next paint, and so undo a quick keystroke.
            const chosen = box.isOpen ? items[box.highlightedIndex] : undefined;
            if (chosen) {
              setDraft(chosen.query);
            } else {
              box.closeMenu();
              onSearch(draft);
            }
          },
        })}
        placeholder="A word from a command, or actor:alice"
        enterKeyHint="search"
        spellCheck={false}
        autoCapitalize="none"
        aria-invalid={faultAt !== undefined}
      />
      <ul {...box.getMenuProps()} hidden={!box.isOpen || items.length === 0}>
        {box.isOpen &&
          items.map((item, index) => (
            <li
              key={item.label}
              className={index === box.highlightedIndex ? "highlighted" : undefined}
              {...box.getItemProps({ item, index, onClick: () => setDraft(item.query) })}
            >
              <code>
                <Text>{item.label}</Text>
              </code>
              <span className="muted">{item.hint}</span>
            </li>
          ))}
      </ul>
      {faultAt !== undefined && (
        <p className="fault mono prewrap">
          {characters.slice(0, faultAt).join("")}
          <mark>{characters.slice(faultAt).join("") || " "}</mark>
        </p>
      )}
    </div>
  );
}
