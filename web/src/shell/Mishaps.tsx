import { Link, useRouteError } from "react-router";
import { Failure } from "../parts/Answer";
import { Empty, Screen } from "../parts/Screen";

export function NotFound() {
  return (
    <Screen title="Not found">
      <Empty title="There is no screen at this address">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Screen>
  );
}

export function Crash() {
  const error = useRouteError();
  return (
    <main className="centred">
      <Failure
        what="This screen"
        error={error instanceof Error ? error : new Error(String(error))}
        retry={() => location.reload()}
      />
    </main>
  );
}
