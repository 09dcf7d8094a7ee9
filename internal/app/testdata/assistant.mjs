// Lets a Go test drive the official TypeScript MCP client: an order on each line of standard input,
// and a reply on a line of standard output. The client checks each result against its tool's schema.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { url, token, command, args, env, sessionless, hasUser } = JSON.parse(process.argv[2]);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const hear = async () => JSON.parse((await lines.next()).value ?? "null");
const say = (reply) => console.log(JSON.stringify(reply));
const patiently = { timeout: 600_000 };

let changes = 0;
const client = new Client(
  { name: "test", version: "1" },
  {
    capabilities: hasUser ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode: sessionless ? { pin: "2026-07-28" } : "legacy", probe: { timeoutMs: 600_000 } },
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => changes++ } },
  },
);
if (hasUser) {
  client.setRequestHandler("elicitation/create", (request) => {
    say({ question: request.params.message });
    return hear();
  });
}
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({ command, args, env }),
  patiently,
);

async function obey(order) {
  if (order.list) return client.listTools(undefined, patiently);
  if (!order.call) return { changes };
  const progress = [];
  const result = await client.callTool(order.call, { ...patiently, onprogress: (p) => progress.push(p.message) });
  return { ...result, progress };
}

for (let order = await hear(); order; order = await hear()) {
  say(await obey(order).catch((error) => ({ thrown: String(error) })));
}
await client.close();
