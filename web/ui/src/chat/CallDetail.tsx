import type { ReactNode } from "react";

import { countOf } from "../common/format";
import { Notice } from "../common/Notice";
import { Sql } from "../results/Sql";
import type { CommandOutput, FoundValues } from "../server/types";
import { ChatResult } from "./ChatResult";
import { argumentOf, isSearch, resultOf, type CallPart } from "./turns";

function Command({ command, output }: { command: string; output?: CommandOutput }): ReactNode {
  return (
    <>
      <pre className="code" tabIndex={0}>
        <b>$ {command}</b>
        {output && `\n${output.stdout}`}
        <span className="bad">{output?.stderr}</span>
        {output && output.exitCode !== 0 && <i>Exit status {output.exitCode}</i>}
      </pre>
      {output?.truncated && (
        <Notice tone="warning" problem={{ message: "The output was too long, and was cut." }} />
      )}
    </>
  );
}

function Findings({ lead, items }: { lead: string; items: string[] }): ReactNode {
  return (
    <div className="findings">
      <p>{lead}</p>
      <ul>
        {items.map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
    </div>
  );
}

function Values({ call, output }: { call: CallPart; output: FoundValues }): ReactNode {
  const column = ["table", "column"].map((name) => argumentOf(call, name)).join(".");
  const text = `“${argumentOf(call, "text") ?? ""}”`;
  const others = output.values.length > 0 ? " Some that it holds:" : "";
  const lead = output.close
    ? `${output.truncated ? "Some of the values" : "Values"} of ${column} close to ${text}:`
    : `No value of ${column} is close to ${text}.${others}`;
  const items = output.values.map(
    ({ value, rows }) => `${value} (${countOf(Number(rows), "row")})`,
  );
  return <Findings lead={lead} items={items} />;
}

/** What a call was given, and what came of it. */
export function CallDetail({ call }: { call: CallPart }): ReactNode {
  const result = resultOf(call);
  if (result) return <ChatResult result={result} isSearch={isSearch(call)} sqlOpen />;

  const sql = argumentOf(call, "sql");
  if (sql) return <Sql sql={sql} />;

  const command = argumentOf(call, "command");
  if (command && call.type === "tool-executeCommand")
    return <Command command={command} output={call.output} />;

  if (call.type === "tool-searchCatalog" && call.output) {
    const names = call.output.tables.map(({ name }) => name);
    const query = `“${argumentOf(call, "query") ?? ""}”`;
    const lead = names.length > 0 ? `Tables that match ${query}:` : `No table matches ${query}.`;
    return <Findings lead={lead} items={names} />;
  }
  if (call.type === "tool-findValues" && call.output)
    return <Values call={call} output={call.output} />;
  if (call.type === "tool-askUser" && call.output)
    return <Findings lead={call.output.question} items={call.output.choices} />;

  if (call.input == null) return null;
  return (
    <pre className="code" tabIndex={0}>
      {typeof call.input === "string" ? call.input : JSON.stringify(call.input, null, 2)}
    </pre>
  );
}
