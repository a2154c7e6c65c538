interface Client {
  name: string;
  /** Where the lines go. */
  place: string;
  lines: string;
}

/** How each client is connected to this Assay with a token. */
export function clientsFor(origin: string, token: string): [Client, ...Client[]] {
  const url = `${origin}/mcp`;
  const headers = { Authorization: `Bearer ${token}` };
  const header = `--header "Authorization: ${headers.Authorization}"`;
  return [
    {
      name: "Claude Code",
      place: "Run this in a terminal.",
      lines: `claude mcp add --transport http assay ${url} ${header}`,
    },
    {
      name: "Cursor",
      place: "Put this in ~/.cursor/mcp.json.",
      lines: JSON.stringify({ mcpServers: { assay: { url, headers } } }, null, 2),
    },
    {
      name: "VS Code",
      place: "Put this in your user’s mcp.json.",
      lines: JSON.stringify({ servers: { assay: { type: "http", url, headers } } }, null, 2),
    },
    {
      name: "curl",
      place: "This asks a question through the HTTP API.",
      lines: `curl ${origin}/api/ask ${header} --data '{"question": "What is the revenue by month?"}'`,
    },
  ];
}
