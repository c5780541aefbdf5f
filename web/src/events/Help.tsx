import { CircleHelp } from "lucide-react";
import { Popover } from "../parts/Popover";
import { Field } from "../parts/Screen";

const examples = {
  'rsync   "rm -rf"': "In the summary, in any letter case",
  "actor:alice": "A column, exactly. The box lists them as you type",
  "sender:db-*": "* stands for anything",
  "json.event.process.cwd:/tmp": "A path in the event's bytes",
  "raw:word": "Anywhere in the bytes",
  "(a OR b) NOT c": "Operators are in capitals. Other terms must all match",
};

export function Help() {
  return (
    <Popover
      label={
        <>
          <CircleHelp /> Help
        </>
      }
    >
      {() => (
        <div className="stack">
          <dl className="fields help">
            {Object.entries(examples).map(([example, meaning]) => (
              <Field key={example} name={<code className="prewrap">{example}</code>}>
                {meaning}
              </Field>
            ))}
          </dl>
          <p className="muted">
            <kbd>/</kbd> goes to the query, <kbd>j</kbd> and <kbd>k</kbd> move through the rows, and <kbd>Enter</kbd> opens one.
          </p>
        </div>
      )}
    </Popover>
  );
}
