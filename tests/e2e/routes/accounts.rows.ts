import { makeUser, signIn } from "../../support/accounts.ts";
import { fresh, plus, type Rows, type Scene, sending } from "./row.ts";

const PASSWORD = "correct horse battery staple";
const aUser = async ({ admin }: Scene) => ({ id: (await makeUser(admin)).name });

export const rows: Rows = {
  "GET /signin": {
    role: "anyone",
    status: 303,
    prepare: ({ admin }) => ({ query: `token=${admin.token}` }),
  },
  "POST /api/signin": {
    role: "anyone",
    status: 204,
    prepare: ({ user }) => ({ body: { token: user.token } }),
  },
  "POST /api/signout": {
    role: "anyone",
    status: 204,
    prepare: async ({ admin, user }) => ({
      headers: (await signIn(admin, { token: user.token })).headers,
    }),
  },
  "GET /api/me": { role: "viewer", status: 200 },
  "POST /api/me/password": {
    role: "viewer",
    status: 204,
    async prepare({ admin, user }) {
      await admin.send("PATCH", `/api/users/${user.name}`, { password: PASSWORD });
      return { body: { current: PASSWORD, password: `${PASSWORD} again` } };
    },
  },
  "GET /api/users": { role: "administrator", status: 200 },
  "POST /api/users": {
    role: "administrator",
    status: 200,
    prepare: () => ({ body: { name: fresh(), role: "editor", sources: ["default"] } }),
  },
  "PATCH /api/users/{name}": {
    role: "administrator",
    status: 200,
    prepare: plus(aUser, () => ({ dailyTokens: 1000, databaseRole: "north" })),
  },
  "DELETE /api/users/{name}": { role: "administrator", status: 204, prepare: aUser },
  "GET /api/tokens": { role: "viewer", status: 200 },
  "POST /api/tokens": { role: "viewer", status: 200, prepare: sending({ label: "Laptop" }) },
  "DELETE /api/tokens/{id}": {
    role: "viewer",
    status: 204,
    prepare: async ({ user }) => ({ id: (await user.post("/api/tokens", {})).body.id }),
    stranger: (role) => (role === "administrator" ? undefined : 404),
  },
  "GET /api/usage": { role: "viewer", status: 200 },
};
