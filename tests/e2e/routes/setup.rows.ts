import type { Rows } from "./row.ts";

export const rows: Rows = {
  "GET /api/setup": { role: "administrator", status: 200 },
};
