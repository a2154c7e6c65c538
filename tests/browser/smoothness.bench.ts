/** Reports the page's long tasks under load. It asserts nothing on time, and scripts/test skips it. */
import type { Page } from "@playwright/test";
import { chartCall, sqlCall } from "../support/model.ts";
import { expect, show, test } from "./fixtures.ts";

const TURNS = 100;
const WORDS = 600;
const LONG_TASK_MS = 50;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** On the clock and on the processor, in microseconds. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** Processor time is reported too, since on a busy machine a task is long by waiting. */
async function measure(page: Page, label: string, work: () => Promise<unknown>): Promise<void> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const mains = events.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = events.filter(
    ({ name, pid, tid }) =>
      name === "RunTask" && mains.some((main) => main.pid === pid && main.tid === tid),
  );
  expect(tasks.length).toBeGreaterThan(0);
  const report = (field: "dur" | "tdur"): string => {
    const times = tasks.map((task) => (task[field] ?? 0) / 1000).sort((a, b) => b - a);
    const long = times.filter((ms) => ms > LONG_TASK_MS).length;
    const total = times.reduce((sum, ms) => sum + ms);
    return `${long} long, longest ${times[0].toFixed(0)} ms, total ${total.toFixed(0)} ms`;
  };
  console.log(`${label}\n  processor: ${report("tdur")}\n  clock:     ${report("dur")}`);
}

test("streaming into a long chat", async ({ page, model }) => {
  const sql = "SELECT 'Store ' || n AS store, n * 1000 AS sales FROM generate_series(1, 20) n";
  const chart = chartCall({ chartType: "bar", title: "Sales", x: "store", y: ["sales"] });
  const { origin } = new URL(page.url());
  for (let turn = 0; turn < TURNS; turn++) {
    model.enqueue(
      { calls: [sqlCall(sql), ...(turn % 3 === 0 ? [chart] : [])] },
      { text: "The best store sold **20,000**, and the next 19,000." },
    );
    const data = { chatId: "long", question: `Question ${turn}` };
    await expect(
      await page.request.post(`${origin}/api/ask`, { data, headers: { origin } }),
    ).toBeOK();
  }

  await measure(page, `Opening ${TURNS} turns`, async () => {
    await page.goto(`${origin}/chat/long`);
    await page.locator(".turn:last-child .recharts-bar").waitFor();
  });

  const text = Array.from({ length: WORDS }, (_, word) =>
    word % 40 === 39 ? "end.\n\n" : "word ",
  );
  model.enqueue({ calls: [sqlCall(sql)] }, { text, eventDelayMs: 10 });
  await page.locator(".composer textarea").fill("Tell me more");
  // Finding elements by their role is itself slow in a page this long.
  await measure(page, `Streaming ${WORDS} words into them`, async () => {
    await page.keyboard.press("Enter");
    await page.locator(`.turn:nth-child(${TURNS + 1}) .reply-footer`).waitFor();
  });
});

test("scrolling a large result", async ({ page, model }) => {
  const columns = Array.from({ length: 50 }, (_, i) =>
    i % 2 ? `n * ${i} AS n${i}` : `left(md5((n + ${i})::text), 10) AS t${i}`,
  );
  const turn = await show(page, model, `SELECT ${columns.join()} FROM generate_series(1, 1000) n`);
  const table = turn.locator(".result-table");

  for (const step of [100, 1500]) {
    await measure(page, `Scrolling 1,000 rows by 50 columns, ${step} px a frame`, () =>
      table.evaluate(async (scroller, step) => {
        for (let top = 0; top < scroller.scrollHeight; top += step) {
          scroller.scrollTo(top / 10, top);
          await new Promise(requestAnimationFrame);
        }
      }, step),
    );
  }
});
