/** Puts the fields of the source form together. The server alone reads and judges a URL. */
import type { Credential } from "../server/connections";

export const KINDS = {
  postgres: "PostgreSQL",
  mysql: "MySQL or MariaDB",
  sqlite: "SQLite",
  mcp: "MCP server",
  url: "Paste a URL",
};

export type Kind = keyof typeof KINDS;

export const BLANK = {
  host: "",
  port: "",
  database: "",
  user: "",
  password: "",
  encryption: "",
  path: "",
  endpoint: "",
  url: "",
  token: "",
  dialect: "postgres",
};

export type Draft = typeof BLANK;

function serverUrl(
  scheme: string,
  { host, port, database, user, password, encryption }: Draft,
): string {
  const login = encodeURIComponent(user.trim()) + (password && `:${encodeURIComponent(password)}`);
  const isBareIpv6 = /^[^[]*:.*:/.test(host);
  const address = (isBareIpv6 ? `[${host.trim()}]` : host.trim()) + (port && `:${port}`);
  const query = encryption && `?sslmode=${encryption}`;
  return `${scheme}://${login}@${address}/${encodeURIComponent(database.trim())}${query}`;
}

function urlOf(kind: Kind, draft: Draft): string {
  if (kind === "url") return draft.url.trim();
  if (kind === "mcp") return `mcp+${draft.endpoint.trim().replace(/^mcp\+/i, "")}`;
  if (kind === "sqlite") return `sqlite:${draft.path.trim()}`;
  return serverUrl(kind, draft);
}

export function isRemote(kind: Kind, draft: Draft): boolean {
  return /^mcp\+/i.test(urlOf(kind, draft));
}

export function credentialOf(kind: Kind, draft: Draft): Credential {
  const url = urlOf(kind, draft);
  return isRemote(kind, draft) ? { url, token: draft.token, dialect: draft.dialect } : { url };
}
