/** The network between Assay and a database server, which other tests share and so must stay up. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { listenOnLoopback } from "../../support/ports.ts";

export interface Relay {
  /** The database's URL through it, with less patience than usual for a server that is silent. */
  url: string;
  port: number;
  /** Resets every connection, and each new one, as a server that has crashed does. */
  cut(): void;
  /** Takes connections and bytes, and passes nothing on. */
  freeze(): void;
  mend(): void;
  close(): Promise<void>;
}

export async function startRelay(databaseUrl: string): Promise<Relay> {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let state: "open" | "cut" | "frozen" = "open";

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    from.on("data", (bytes) => to.write(bytes));
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      to.end();
    });
    if (state === "frozen") from.pause();
  }

  const server = createServer({ noDelay: true }, (near) => {
    if (state === "cut") return void near.resetAndDestroy();
    const far = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  const port = await listenOnLoopback(server);

  return {
    url: Object.assign(new URL(target), { port, search: "connect_timeout=4" }).href,
    port,
    cut() {
      state = "cut";
      for (const socket of sockets) socket.resetAndDestroy();
    },
    freeze() {
      state = "frozen";
      for (const socket of sockets) socket.pause();
    },
    mend() {
      state = "open";
      for (const socket of sockets) socket.resume();
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}
