/** Edits a catalog's YAML files as a person might, and says which of that must outlast a sync. */
import type { Dice } from "./dice.ts";

/** Each edit holds one of these, so that it can be looked for. */
const SIGNATURE = /mine\d+/g;
/** Lines that sync may correct, apart from a comment or a key that a person put on them. */
const FACT =
  /^ *(type|nullable|default|sampled|enum_values|values|distinct|complete|min|max|row_count_estimate):/;

let serial = 0;
const sign = () => `mine${++serial}`;

/** Takes a line and its indentation, and gives what stands in its place. */
type Edit = [where: RegExp, change: (line: string, indent: string) => string];

const below = (entry: () => string) => (line: string, indent: string) =>
  `${line}\n${entry().replace(/^/gm, `${indent}  `)}`;

const ITEM = /^ *- (name|from_table): /;
const EDITS: Edit[] = [
  [ITEM, (line, indent) => `${indent}# ${sign()}\n${line}`],
  [ITEM, (line) => `\n${line}`],
  [ITEM, (line, indent) => `${indent}      \n${indent}        # ${sign()}\n${line}`],
  [/^ *(type|nullable|sampled|enum_values|default): [^|]*$/, (line) => `${line}  # ${sign()}`],
  [ITEM, below(() => `${sign()}: {a: [1, 'two']}`)],
  [ITEM, below(() => `${sign()}: >\n  Folded ${sign()}\n  prose.`)],
  [/^ *- name: /, below(() => `description: "Written: ${sign()}"`)],
  [/^ *- name: /, below(() => `description: |\n  Line ${sign()}\n\n  # more`)],
  [/^ *- name: /, below(() => `synonyms:\n- ${sign()}`)],
  [/^ *- name: /, below(() => `hidden: true # ${sign()}`)],
  [/^ *type: [^|&]*$/, (line) => line.replace(": ", `: &${sign()} `)],
  [/^name: /, (line) => `${line}\ndescription: '${sign()}'`],
  [/^name: /, (line) => `${line}\n${sign()}:\n  - rule ${sign()}`],
  [/^ *sampled: \{/, (line) => line.replace("{", `{${sign()}: kept, `)],
  [/^ *sampled: \{(?!.*note).*\}/, (line) => line.replace("{", `{note: ${sign()}, `)],
  [
    /^ *sampled: \{values: \[\w+,/,
    (line) => line.replace(/\[(\w+)/, `[{value: $1, description: ${sign()}}`),
  ],
  [
    /^ *sampled: \{.*\}$/,
    (line, indent) => line.replace(/\{(.*)\}/, `{\n${indent}  $1, # ${sign()}\n${indent}  }`),
  ],
  [
    /^ *sampled: \{(values|min): [^{#]*\}$/,
    (line, indent) =>
      line
        .replace(/ \{|, (?=(distinct|complete|max): )/g, `\n${indent}   `)
        .replace(/\}$/, `\n${indent}   ${sign()}: kept`),
  ],
];

const SAVINGS = [
  (text: string) => text,
  (text: string) => text.trimEnd(),
  (text: string) => `${text.trimEnd()}\n# ${sign()}`,
  (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text: string) => text.replaceAll("\n", "\r"),
];

const linesOf = (text: string) => text.replace("\uFEFF", "").split(/\r\n?|\n/);
const indentOf = (line: string) => /^ */.exec(line)![0];

/** Whether a map gained a key that it had, which no editor would let pass. */
function repeatsKey(lines: string[]): boolean {
  const open: Set<string>[] = [];
  return lines.some((line) => {
    const [, lead, key] = /^( *(?:- )?)(\w+):/.exec(line) ?? [];
    if (!key) return false;
    open.length = lead.length + (lead.endsWith("- ") ? 0 : 1);
    const keys = (open[lead.length] ??= new Set());
    return keys.size === keys.add(key).size;
  });
}

/** Whether the line is above the indexes and a view's SQL, whose lines only look like columns'. */
const isOpen = (lines: string[], at: number) =>
  !lines.slice(0, at).some((line) => /^(indexes|view_definition_sql|enum_types):/.test(line));

export function edit(dice: Dice, text: string): string {
  let lines = linesOf(text);
  dice.repeat(0, 8, () => {
    const [where, change] = dice.pick(EDITS);
    const at = dice.pick(
      [...lines.keys()].filter((at) => where.test(lines[at]) && isOpen(lines, at)),
    );
    if (at === undefined) return;
    const changed = lines.toSpliced(at, 1, ...change(lines[at], indentOf(lines[at])).split("\n"));
    if (!repeatsKey(changed)) lines = changed;
  });
  return dice.pick(SAVINGS)(lines.join("\n"));
}

/** What the old text had and the new one lacks: signatures, and lines that are not sync's. */
export function lost(before: string, after: string): string[] {
  const signatures = new Set(after.match(SIGNATURE));
  const lines = linesOf(after);
  let next = 0;
  let inSample = Infinity;

  const lostLines = linesOf(before).filter((line) => {
    const depth = indentOf(line).length;
    if (depth <= inSample) inSample = /^ *sampled:/.test(line) ? depth : Infinity;
    if (!line || FACT.test(line) || depth > inSample || /^ *}$/.test(line)) return false;
    const at = lines.indexOf(line, next);
    if (at >= 0) next = at + 1;
    return at < 0;
  });
  return [...lostLines, ...(before.match(SIGNATURE) ?? []).filter((one) => !signatures.has(one))];
}
