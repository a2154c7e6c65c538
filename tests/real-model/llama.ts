/** llama.cpp's server on loopback, for the length of one job. */
import assert from "node:assert/strict";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { repository } from "../support/paths.ts";
import { freePort } from "../support/ports.ts";
import { type Environment, type RunningProcess, startProcess } from "../support/process.ts";

async function waitUntilLoaded({ child, output }: RunningProcess, url: string): Promise<void> {
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    assert.equal(child.exitCode ?? child.signalCode, null, `llama-server ended:\n${output.stderr}`);
    await sleep(250);
  }
}

/** The job gets the settings that point Assay at the server. */
export async function withLlama(
  args: string[],
  job: (env: Environment) => Promise<void>,
): Promise<void> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const llama = startProcess("llama-server", [
    ...["--host", "127.0.0.1", "--port", String(port), "--offline", "--jinja"],
    ...["--ctx-size", "8192", "--parallel", "1", "--temp", "0", "--n-predict", "1024"],
    ...args,
  ]);
  llama.child.stderr.pipe(createWriteStream(join(repository, "build/real-model.log")));
  try {
    await waitUntilLoaded(llama, url);
    await job({
      ASSAY_PROVIDER: "openai-compatible",
      ASSAY_MODEL: "local",
      // On a busy processor, reading the first prompt can take minutes.
      ASSAY_MODEL_TIMEOUT_MS: "1800000",
      OPENAI_BASE_URL: `${url}/v1`,
    });
  } finally {
    llama.child.kill();
    await llama.ended;
  }
}
