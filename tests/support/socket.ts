/** A bare connection to the server under test, for requests that no HTTP client would send. */
import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

export async function openSocket(port: number) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");

  let received = "";
  socket.setEncoding("latin1").on("data", (text: string) => (received += text));
  // A reset shows as a reply that is missing from what was received.
  socket.on("error", () => {});
  return {
    socket,
    received: () => received,
    /** Everything received, once the server has closed the connection. */
    closed: new Promise<string>((resolve) => socket.on("close", () => resolve(received))),
  };
}

/** The status of each reply in what a connection received. */
export function statusesIn(received: string): number[] {
  return [...received.matchAll(/HTTP\/1\.[01] (\d{3}) /g)].map(([, status]) => Number(status));
}
