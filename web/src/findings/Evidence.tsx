import { Link } from "react-router";
import { words } from "../parts/format";
import { Field } from "../parts/Screen";
import { Text } from "../parts/Text";

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Lays out any kind's evidence, so that a new kind needs nothing here. */
export function Evidence({ value }: { value: unknown }) {
  if (!isRecord(value))
    return value === null ? <p className="muted">There is no more than the sentence above.</p> : <Value name="" value={value} />;
  const entries = Object.entries(value);
  const tables = entries.filter(
    (entry): entry is [string, Record<string, unknown>[]] =>
      Array.isArray(entry[1]) && entry[1].length > 0 && entry[1].every(isRecord),
  );
  return (
    <div className="stack">
      <dl className="fields">
        {entries
          .filter(([name]) => !tables.some(([table]) => table === name))
          .map(([name, each]) => (
            <Field key={name} name={words(name)}>
              <Value name={name} value={each} />
            </Field>
          ))}
      </dl>
      {tables.map(([name, rows]) => (
        <Cases key={name} name={name} rows={rows} />
      ))}
    </div>
  );
}

function Cases({ name, rows }: { name: string; rows: Record<string, unknown>[] }) {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  return (
    <table className="plain" aria-label={words(name)}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column}>{words(column)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, i) => (
          <tr key={i}>
            {columns.map((column) => (
              <td key={column}>
                <Value name={column} value={row[column]} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Value({ name, value }: { name: string; value: unknown }) {
  if (value === undefined || value === null) return null;
  if (typeof value === "number" && /(^|_)positions?$/.test(name)) return <Link to={`/events/${value}`}>event {value}</Link>;
  if (Array.isArray(value)) {
    return value.map((each: unknown, i) => (
      <div key={i}>
        <Value name={name} value={name === "ranges" && Array.isArray(each) ? [...new Set(each)].join(" to ") : each} />
      </div>
    ));
  }
  if (isRecord(value)) {
    return Object.entries(value).map(([key, each]) => (
      <div key={key}>
        <Text>{key}</Text>: <Value name={key} value={each} />
      </div>
    ));
  }
  return (
    <span className="mono prewrap">
      <Text>{typeof value === "string" ? value : JSON.stringify(value)}</Text>
    </span>
  );
}
