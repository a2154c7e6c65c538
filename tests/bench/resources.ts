/** What a process and all its descendants use, from /proc. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

const getconf = (name: string) => Number(execFileSync("getconf", [name], { encoding: "utf8" }));
const MS_PER_TICK = 1000 / getconf("CLK_TCK");
const MIB_PER_PAGE = getconf("PAGESIZE") / 2 ** 20;

export interface Resources {
  /** User and system time, with that of children that have ended. */
  cpuMs: number;
  /** Resident memory. Pages that the processes share count once for each. */
  memoryMiB: number;
}

function readProcess(pid: string) {
  let stat;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    // It ended after /proc was listed.
    return [];
  }
  // Numbered as in proc(5). The name, field 2, may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (number: number) => Number(fields[number - 3]);
  return {
    pid: Number(pid),
    parent: field(4),
    ownMs: (field(14) + field(15)) * MS_PER_TICK,
    reapedMs: (field(16) + field(17)) * MS_PER_TICK,
    memoryMiB: field(24) * MIB_PER_PAGE,
  };
}

/** Exact, where the times in `stat` are rounded down to ticks, but blind to threads that ended. */
function liveThreadsMs(pid: number): number {
  try {
    return readdirSync(`/proc/${pid}/task`)
      .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")))
      .reduce((sum, nanoseconds) => sum + nanoseconds / 1e6, 0);
  } catch {
    // A thread ended after they were listed.
    return 0;
  }
}

export function resourcesOf(pid: number): Resources {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);
  const family = all.filter((member) => member.pid === pid);
  const total = { cpuMs: 0, memoryMiB: 0 };
  for (const member of family) {
    family.push(...all.filter((other) => other.parent === member.pid));
    total.cpuMs += Math.max(member.ownMs, liveThreadsMs(member.pid)) + member.reapedMs;
    total.memoryMiB += member.memoryMiB;
  }
  return total;
}
