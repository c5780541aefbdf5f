import { useState } from "react";
import { count } from "./format";

// Controls and marks that reorder or hide text. Tabs and line feeds show themselves.
const invisible = /((?:(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])+)/u;

const spell = (run: string) => run.replace(/./gsu, (c) => `\\u{${(c.codePointAt(0) ?? 0).toString(16)}}`);

/** Shows someone else's text, with what would be invisible spelt out. */
export function Text({ children }: { children: string }) {
  const parts = children.split(invisible);
  // Binary data would otherwise make an element of every other byte.
  const marked = parts.length < 1000;
  const spelt = parts.map((part, i) => (i % 2 ? spell(part) : part));
  return <bdi>{marked ? spelt.map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part)) : spelt.join("")}</bdi>;
}

/** Lists sentences, or the first few. */
export function Lines({ children, limit = Infinity }: { children: string[]; limit?: number }) {
  if (children.length === 0) return null;
  return (
    <ul className="lines">
      {children.slice(0, limit).map((line, i) => (
        <li key={i}>
          <Text>{line}</Text>
        </li>
      ))}
      {children.length > limit && <li>And {count(children.length - limit)} more.</li>}
    </ul>
  );
}

/** Shows the start of a long text, and the rest on request. */
export function LongText({ children, limit = 240 }: { children: string; limit?: number }) {
  const [whole, setWhole] = useState(false);
  if (children.length <= limit * 1.2) return <Text>{children}</Text>;
  return (
    <>
      <Text>{whole ? children : children.slice(0, limit) + "…"}</Text>{" "}
      <button className="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? "Show less" : `Show all ${count(children.length)} characters`}
      </button>
    </>
  );
}
