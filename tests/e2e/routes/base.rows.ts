import { type Rows, sending } from "./row.ts";

export const rows: Rows = {
  "GET /healthz": { role: "anyone", status: 200 },
  "GET /api/status": { role: "viewer", status: 200 },
  "GET /api/openapi.json": { role: "viewer", status: 200 },
  "POST /mcp": {
    role: "viewer",
    status: 200,
    prepare: sending({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  },
};
