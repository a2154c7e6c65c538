/** Several servers on one PostgreSQL store. */
import type { Server } from "./assay.ts";
import { testDatabase, testModel, testServer } from "./fixtures.ts";
import type { Environment } from "./process.ts";

export const REPLICA_TOKEN = "a-token-that-every-replica-shares";

/** Starts them at the same moment on an empty store, so that each tries to migrate it. */
export async function testReplicas(env: Environment, count = 2) {
  const [model, store] = await Promise.all([testModel(), testDatabase()]);
  const settings = { ...model.env, ASSAY_STORE: store.url, ASSAY_TOKEN: REPLICA_TOKEN, ...env };
  const replicas: Server[] = await Promise.all(
    Array.from({ length: count }, () => testServer({ env: settings })),
  );
  return { model, store, settings, replicas };
}

/** Holds a model's reply, through `pauseUntil`, until the test opens it. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
