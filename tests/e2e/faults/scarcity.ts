/** Ways to leave a running server short of disk space or descriptors. */
import { spawnSync } from "node:child_process";
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect } from "vitest";
import { runProcess } from "../../support/process.ts";
import type { Trial, TrialOptions } from "./trial.ts";

export interface Disk {
  name: string;
  /** False where this host denies what it needs. */
  isPossible: boolean;
  options: TrialOptions;
  fill: (trial: Trial) => Promise<void>;
  empty: (trial: Trial) => Promise<void>;
}

/** Sets the soft limit alone, so that it can be raised again. */
export async function setLimit(
  { server }: Trial,
  name: "fsize" | "nofile",
  value: number | string,
) {
  const outcome = await runProcess("prlimit", [`--pid=${server.pid}`, `--${name}=${value}:`]);
  expect(outcome).toMatchObject({ status: 0 });
}

/** Only the program sees the mount. A new user namespace clears the parent-death signal. */
function withTmpfsOn(folder: string): string[] {
  return [
    ...["unshare", "--user", "--map-root-user", "--mount", "setpriv", "--pdeathsig=KILL", "--"],
    ...["sh", "-c", 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"', folder],
  ];
}

function canMount(): boolean {
  const [program, ...args] = withTmpfsOn(tmpdir());
  return spawnSync(program, [...args, "true"]).status === 0;
}

const fillerOf = ({ server, disk }: Trial) => `/proc/${server.pid}/root${disk}/filler`;

const tmpfs: Disk = {
  name: "a small tmpfs (skipped where none can be mounted)",
  isPossible: canMount(),
  options: {
    launcher: withTmpfsOn,
    enter: ({ pid }) => ["nsenter", `--target=${pid}`, "-U", "-m", "--preserve-credentials"],
  },
  fill(trial) {
    const filler = openSync(fillerOf(trial), "w");
    const block = Buffer.alloc(64 * 1024);
    expect(() => {
      for (let count = 0; count < 256; count++) writeSync(filler, block);
    }).toThrow(/ENOSPC/);
    return Promise.resolve(closeSync(filler));
  },
  empty: (trial) => Promise.resolve(rmSync(fillerOf(trial))),
};

const fileSizeLimit: Disk = {
  name: "a limit on the size of files",
  isPossible: true,
  options: {},
  fill: (trial) => setLimit(trial, "fsize", 0),
  empty: (trial) => setLimit(trial, "fsize", "unlimited"),
};

export const disks = [tmpfs, fileSizeLimit];
