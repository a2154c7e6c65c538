import { type Rows, sending } from "./row.ts";

const table = "orders";

export const rows: Rows = {
  "GET /api/catalog/tables": { role: "viewer", status: 200 },
  "GET /api/catalog/table": {
    role: "viewer",
    status: 200,
    prepare: () => ({ query: `table=${table}` }),
  },
  "POST /api/catalog/map": { role: "viewer", status: 200, prepare: sending({ expand: [table] }) },
  "POST /api/catalog/sample": { role: "editor", status: 200, prepare: sending({ table }) },
  "POST /api/catalog/drift": { role: "editor", status: 200, prepare: sending({ table }) },
  "POST /api/catalog/validate/{path}": {
    role: "editor",
    status: 200,
    prepare: () => ({ id: "tables/broken.yaml", body: "name: [" }),
  },
};
