import { Card } from "../parts/Screen";

/** Shows an empty install how to get its first event. */
export function Connect() {
  const server = location.origin;
  return (
    <Card title="Connect your first sender">
      <div className="stack steps">
        <h3>Send a test event</h3>
        <p>Run this where the server was started. The sender appears here within seconds.</p>
        <pre>{`curl -H "Authorization: Bearer $(cat cairn-data/ingest.token)" \\
  -d '[{"id":"1","host":"example","event":{"process":{"args":["echo","hello"]}}}]' \\
  '${server}/api/ingest'`}</pre>
        <h3>Ship a Linux host's audit log</h3>
        <p>
          Copy the <code>cairn</code> binary and <code>ingest.token</code> to the host, and run this as root.
        </p>
        <pre>{`cairn agent --server '${server}' --token-file ingest.token \\
  --state /var/lib/cairn-agent --log /var/log/audit/audit.log`}</pre>
        <h3>Add UniSSH, CodeHerder or another system</h3>
        <p>
          Put a source in a file and start the server with <code>--config FILE</code>. Then point the system's webhook at{" "}
          <code>{server}/api/ingest/vault</code>.
        </p>
        <pre>{`[[source]]
name = "vault"
kind = "unissh"
secret_file = "vault.secret"`}</pre>
      </div>
    </Card>
  );
}
