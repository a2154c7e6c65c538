/** What one process holds, from /proc: its descriptors, children and memory. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface Child {
  pid: number;
  name: string;
  /** As in ps: S sleeps, R runs, T is stopped, Z waits to be reaped. */
  state: string;
}

export interface Connection {
  localPort: number;
  remotePort: number;
  isEstablished: boolean;
}

/** Gives nothing for a descriptor or process that has gone since it was listed. */
export function unlessGone<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code!)) return [];
    throw error;
  }
}

function statusField(pid: number, name: string): string {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return new RegExp(`^${name}:\\s*(\\S+)`, "m").exec(status)?.[1] ?? "0";
}

/** Undefined once it is gone. */
export function stateOf(pid: number): string | undefined {
  return unlessGone(() => statusField(pid, "State"))[0];
}

/** 0 once it is gone. */
export function residentMiB(pid: number): number {
  return Number(unlessGone(() => statusField(pid, "VmRSS"))[0] ?? 0) / 1024;
}

/** Those of its first thread, which starts all of Assay's helpers. */
export function childrenOf(parent: number): Child[] {
  return readFileSync(`/proc/${parent}/task/${parent}/children`, "utf8")
    .split(" ")
    .filter(Boolean)
    .map(Number)
    .flatMap((pid) =>
      unlessGone(() => ({ pid, name: statusField(pid, "Name"), state: statusField(pid, "State") })),
    );
}

/** What each descriptor leads to: a path, or something like `socket:[123]`. */
export function descriptorsOf(pid: number): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
  );
}

/** Its descriptors, with those of IPv4 connections apart from the rest, which lose their numbers. */
export function sortDescriptors(pid: number): { connections: Connection[]; others: string[] } {
  const portOf = (address: string) => parseInt(address.split(":")[1], 16);
  const sockets = new Map<string, Connection>();
  for (const line of readFileSync(`/proc/${pid}/net/tcp`, "utf8").trim().split("\n").slice(1)) {
    const [, local, remote, state, , , , , , inode] = line.trim().split(/\s+/);
    if (portOf(remote) === 0) continue;
    sockets.set(`socket:[${inode}]`, {
      localPort: portOf(local),
      remotePort: portOf(remote),
      isEstablished: state === "01",
    });
  }
  const all = descriptorsOf(pid);
  return {
    // MySQL's driver has two descriptors for each connection.
    connections: [...new Set(all)].flatMap((target) => sockets.get(target) ?? []),
    others: all
      .filter((target) => !sockets.has(target))
      .map((target) => target.replace(/:\[\d+\]$/, ""))
      .sort(),
  };
}
