import { fresh, plus, type Request, type Rows, type Scene, SQL } from "./row.ts";

async function aFile({ admin }: Scene): Promise<Request> {
  const id = `notes/${fresh()}.md`;
  const { headers } = await admin.fetch(`/api/catalog/files/${id}`, { method: "PUT", body: "Hi" });
  return { id, headers: { "if-match": headers.get("etag")! } };
}

async function anEdit(scene: Scene): Promise<Request> {
  const { id } = await aFile(scene);
  const { headers } = await scene.admin.fetch(`/api/catalog/edits/${id}`);
  return { id, headers: { "if-match": headers.get("etag")! } };
}

export const rows: Rows = {
  "GET /api/catalog/search": { role: "viewer", status: 200, prepare: () => ({ query: "q=order" }) },
  "POST /api/catalog/queries": {
    role: "editor",
    status: 201,
    prepare: () => ({ body: { question: `How many ${fresh()}?`, sql: SQL } }),
  },
  "GET /api/catalog/files": { role: "editor", status: 200 },
  "GET /api/catalog/files/{path}": { role: "editor", status: 200, prepare: aFile },
  "PUT /api/catalog/files/{path}": { role: "editor", status: 204, prepare: plus(aFile, fresh) },
  "DELETE /api/catalog/files/{path}": { role: "editor", status: 204, prepare: aFile },
  "GET /api/catalog/edits/{path}": { role: "editor", status: 200, prepare: anEdit },
  "DELETE /api/catalog/edits/{path}": { role: "editor", status: 204, prepare: anEdit },
  "GET /api/catalog/export": { role: "editor", status: 200 },
};
