/** The kinds of turn in the soak: what the model does, what the user does, and how it must end. */
import {
  chartCall,
  commandCall,
  type ModelRequest,
  type Reply,
  sqlCall,
} from "../support/model.ts";

export interface Kind {
  name: string;
  /** How many in a hundred. */
  share: number;
  /** The model's replies, in order. The last is repeated. */
  replies: Reply[];
  /** Once the stream holds this text, the user stops the turn or drops the connection. */
  interrupts?: { after: string; by: "stopping" | "leaving" };
  /** What the stream must hold. */
  shows: string[];
}

const ANSWER: Reply = { text: ["That ", "is ", "all."] };
const COMPLETE = '"status":"complete"';
const FAILED = '"code":"model_error"';
const STOPPED = '"status":"stopped"';
const TOTALS = sqlCall("SELECT region, count(*) AS n FROM orders GROUP BY region ORDER BY region");
const TOTALS_ROWS = '"rows":[["east","250"],["west","250"]]';
const ENDLESS = sqlCall(
  "SELECT sum(a.id + b.id + c.id + d.id) FROM orders a, orders b, orders c, orders d",
);
const CHART = chartCall({ chartType: "bar", title: "Orders", x: "region", y: ["n"] });
const HALF: Reply = { reasoning: "Hm.", text: "So far" };
const BUSY = { status: 429, message: "Too busy", headers: { "retry-after-ms": "1" } };

export const ORDERS = `CREATE TABLE orders (id int PRIMARY KEY, region varchar(10));
  INSERT INTO orders VALUES
  ${Array.from({ length: 500 }, (_, id) => `(${id}, '${id % 2 ? "east" : "west"}')`).join()};`;

export const kinds: Kind[] = [
  { name: "plain", share: 20, replies: [{ ...ANSWER, reasoning: "Easy." }], shows: [COMPLETE] },
  {
    name: "command",
    share: 12,
    replies: [{ calls: [commandCall("grep -r region . | head -3")] }, ANSWER],
    shows: ['"exitCode":0', COMPLETE],
  },
  {
    name: "query",
    share: 20,
    replies: [{ calls: [TOTALS] }, { text: "Each has 250." }],
    shows: [TOTALS_ROWS, '"status":"supported"', COMPLETE],
  },
  {
    name: "rows",
    share: 5,
    replies: [{ calls: [sqlCall("SELECT * FROM orders ORDER BY id")] }, ANSWER],
    shows: ['["499","east"]', COMPLETE],
  },
  {
    name: "chart",
    share: 12,
    replies: [{ calls: [TOTALS, CHART] }, ANSWER],
    shows: [TOTALS_ROWS, '"y":["n"],"result":"r', COMPLETE],
  },
  {
    name: "refused",
    share: 8,
    replies: [{ calls: [sqlCall("DELETE FROM orders"), sqlCall("SELECT no FROM orders")] }, ANSWER],
    shows: ["tool-output-error", COMPLETE],
  },
  {
    name: "invented",
    share: 4,
    replies: [{ text: "There are 98,765 orders." }],
    shows: ['"status":"unsupported"', COMPLETE],
  },
  {
    name: "stopped",
    share: 4,
    replies: [{ ...HALF, ending: "hang" }],
    interrupts: { after: "So far", by: "stopping" },
    shows: [STOPPED],
  },
  {
    name: "stopped-query",
    share: 1,
    replies: [{ calls: [ENDLESS] }],
    interrupts: { after: "tool-input-available", by: "stopping" },
    shows: [STOPPED],
  },
  {
    name: "dropped",
    share: 5,
    replies: [{ ...HALF, ending: "hang" }],
    interrupts: { after: "So far", by: "leaving" },
    shows: ["So far"],
  },
  { name: "reset", share: 3, replies: [{ ...HALF, ending: "reset" }], shows: [FAILED] },
  { name: "rubbish", share: 3, replies: [{ ...HALF, ending: "rubbish" }], shows: [FAILED] },
  { name: "limited", share: 3, replies: [{ fail: BUSY }], shows: [FAILED] },
];

export function questionFor(kind: Kind, number: number): string {
  return `Question ${number} of the kind <${kind.name}>?`;
}

export function replyTo({ entries }: ModelRequest): Reply {
  const asked = entries.findLastIndex(
    (entry) => entry.kind === "user" && entry.text.endsWith(">?"),
  );
  const { text } = entries[asked] as { text: string };
  const { replies } = kinds.find(({ name }) => text.endsWith(`<${name}>?`))!;
  const hasResults = entries.slice(asked).some((entry) => entry.kind === "result");
  return replies.at(hasResults ? -1 : 0)!;
}
