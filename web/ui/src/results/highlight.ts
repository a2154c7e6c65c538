export interface Token {
  kind: "comment" | "string" | "number" | "keyword" | "call" | "plain";
  text: string;
}

const KEYWORDS = new Set(
  `all and any as asc at between by case cast cross current desc distinct else end escape except exists explain false
   fetch filter first following from full glob group having ilike in inner intersect interval is join last lateral left
   like limit materialized natural not null nulls offset on only or order outer over partition preceding range recursive
   right row rows select some then true unbounded union using values when where window with within`.split(
    /\s+/,
  ),
);

// Unclosed comments and quotes run to the end, since a statement is shown as it arrives.
const TOKEN = new RegExp(
  [
    /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>[eE]'(?:[^'\\]|\\[^]|'')*'?|'[^']*'?|\$(?<tag>[A-Za-z_]*)\$[^]*?(?:\$\k<tag>\$|$))/,
    /(?<number>\d+\.?\d*(?:[eE][+-]?\d+)?)/,
    /(?<word>[\p{L}_][\p{L}\d_$]*)/u,
    /"[^"]*"?|\s+|[^]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

function kindOf({ groups = {}, index, input, 0: text }: RegExpExecArray): Token["kind"] {
  if (groups.comment) return "comment";
  if (groups.string) return "string";
  if (groups.number) return "number";
  if (!groups.word) return "plain";
  if (KEYWORDS.has(text.toLowerCase()) && input[index - 1] !== ".") return "keyword";
  return input[index + text.length] === "(" ? "call" : "plain";
}

/** Splits SQL for colouring. Joined, the tokens are the statement again. */
export function highlight(sql: string): Token[] {
  return Array.from(sql.matchAll(TOKEN), (match) => ({ kind: kindOf(match), text: match[0] }));
}
