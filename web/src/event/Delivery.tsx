import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import * as queries from "../api/queries";
import { Answer } from "../parts/Answer";
import { plural } from "../parts/format";
import { Card, Field } from "../parts/Screen";
import { Text } from "../parts/Text";

/** Describes the delivery that brought the event at this position. */
export function Delivery({ position }: { position: number }) {
  const query = useQuery(queries.delivery(position));
  return (
    <Card title="Delivery">
      <Answer query={query} what="Reading the delivery">
        {(delivery) => (
          <dl className="fields">
            <Field name="Came by">
              <code>{delivery.via}</code>, as kind <code>{delivery.kind}</code>
            </Field>
            <Field name="Body">
              {plural(delivery.size, "byte")}, starting with{" "}
              <Link to={`/events/${delivery.position}`}>event {delivery.position}</Link>
            </Field>
            <Field name="This event">
              {plural(delivery.event_length, "byte")} from offset {delivery.event_start}
            </Field>
            {Object.entries(delivery.headers).map(([name, values]) => (
              <Field key={name} name={name}>
                <code>
                  <Text>{values.join(", ")}</Text>
                </code>
              </Field>
            ))}
          </dl>
        )}
      </Answer>
    </Card>
  );
}
