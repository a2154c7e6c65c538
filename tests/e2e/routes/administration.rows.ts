import { fresh, plus, type Request, type Rows, type Scene } from "./row.ts";

async function aConnection({ admin, url }: Scene): Promise<Request> {
  const id = fresh();
  await admin.post("/api/connections", { name: id, url });
  return { id };
}

export const rows: Rows = {
  "GET /api/connections": { role: "administrator", status: 200 },
  "POST /api/connections": {
    role: "administrator",
    status: 201,
    prepare: ({ url }) => ({ body: { name: fresh(), url } }),
  },
  "POST /api/connections/test": {
    role: "administrator",
    status: 200,
    prepare: ({ url }) => ({ body: { url } }),
  },
  "PUT /api/connections/{name}": {
    role: "administrator",
    status: 204,
    prepare: plus(aConnection, ({ url }) => ({ url })),
  },
  "DELETE /api/connections/{name}": { role: "administrator", status: 204, prepare: aConnection },
  "POST /api/model/test": { role: "administrator", status: 200 },
  "GET /api/audit": { role: "administrator", status: 200 },
  "GET /api/audit/export": { role: "administrator", status: 200 },
  "GET /metrics": { role: "administrator", status: 200 },
};
