import { type Request, type Rows, type Scene, sending, SQL } from "./row.ts";

async function aPastRun({ user }: Scene): Promise<Request> {
  await user.post("/api/workbench/run", { sql: SQL });
  await user.post("/api/workbench/run", { sql: "SELECT nope" });
  return { id: (await user.get("/api/workbench/history")).body.history[0].id };
}

export const rows: Rows = {
  "POST /api/workbench/run": { role: "editor", status: 200, prepare: sending({ sql: SQL }) },
  "POST /api/workbench/plan": {
    role: "editor",
    status: 200,
    prepare: sending({ sql: `${SQL} WHERE id = 1` }),
  },
  "GET /api/workbench/names": { role: "editor", status: 200 },
  "GET /api/workbench/starters": {
    role: "editor",
    status: 200,
    prepare: () => ({ query: "table=orders" }),
  },
  "GET /api/workbench/history": { role: "editor", status: 200, prepare: aPastRun },
  "DELETE /api/workbench/history": { role: "editor", status: 200 },
  "DELETE /api/workbench/history/{id}": { role: "editor", status: 200, prepare: aPastRun },
};
