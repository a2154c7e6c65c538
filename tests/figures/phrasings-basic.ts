/** Common ways to state a value, a total or a list. */
import { type Phrasing, say } from "./scene.ts";

export const phrasings: Phrasing[] = [
  (s) => {
    s.need(s.size === 1);
    return say`The ${s.measure} is **${s.value(0)}**.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`I found a ${s.measure} of ${s.value(0)}, with ${s.words(s.second)} at ${s.cell(0, s.second)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`**${s.name(a)}** ${s.dice.pick("has", "comes in at", "recorded", "shows")} ${s.dice.pick(s.value(a), s.roughly(a))}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`The ${s.measure} for ${s.name(a)} was ${s.value(a)}.`;
  },
  (s) => {
    const [a, b, c] = s.ranking();
    s.need(s.size > 2);
    return say`${s.name(a)} leads with ${s.value(a)}, followed by ${s.name(b)} (${s.value(b)}) and ${s.name(c)} (${s.value(c)}).`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`We see ${s.value(a)} for ${s.name(a)} and ${s.value(b)} for ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} and ${s.name(b)} have ${s.value(a)} and ${s.value(b)}, respectively.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} stands out. Its ${s.measure} is ${s.value(a)}, and its ${s.words(s.second)} is ${s.cell(a, s.second)}.`;
  },
  (s) => {
    const [a] = s.ranking();
    return say`With ${s.value(a)}, ${s.name(a)} has the highest ${s.measure}. That is ${s.share(a)} of the total.`;
  },
  (s) => say`Across all ${s.count()} entries, ${s.measure} totals ${s.total()}.`,
  (s) => say`The average ${s.measure} is ${s.average()}, and the total is ${s.total()}.`,
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} is ${s.dice.pick(s.gap(a, b), s.change(a, b))} higher than ${s.name(b)} on ${s.measure}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`At ${s.value(b)}, ${s.name(b)} is ${s.change(b, a)} below ${s.name(a)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`The ${s.measure} rose from ${s.value(b)} in ${s.name(b)} to ${s.value(a)} in ${s.name(a)}, an increase of ${s.change(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} has ${s.ratio(a, b)} the ${s.measure} of ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Together, ${s.name(a)} and ${s.name(b)} account for ${s.both(a, b)} of the ${s.total()} total.`;
  },
  (s) => {
    const order = s.ranking();
    return say`The highest ${s.measure} is ${s.value(order[0])} and the lowest is ${s.value(order.at(-1)!)}.`;
  },
  (s) => {
    const items = s
      .rows(3)
      .flatMap((row, i) => say`\n${`${i + 1}`}. **${s.name(row)}**: ${s.value(row)}`);
    return say`Here is the ${s.measure} for a few of them:\n${items}`;
  },
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row) => say`- ${s.name(row)} — ${s.value(row)} (${s.share(row)} of ${s.measure})\n`,
      ),
  (s) => {
    const rows = s
      .rows(Math.min(s.size, 5))
      .flatMap((row) => say`\n| ${s.name(row)} | ${s.value(row)} |`);
    return say`| ${s.labelHeading()} | ${s.measure} |\n|---|---:|${rows}`;
  },
  (s) => {
    const rows = s
      .rows(3)
      .flatMap((row) => say`\n| ${s.name(row)} | ${s.value(row)} | ${s.cell(row, s.second)} |`);
    return say`| Name | ${s.measure} | ${s.words(s.second)} |\n| --- | --- | --- |${rows}`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} reached ${s.roughly(a)}, while ${s.name(b)} managed only ${s.value(b)}. The gap is ${s.gap(a, b)}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`That comes to ${s.value(0)} (${s.measure}).`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`- **${s.measure}:** ${s.value(0)}\n- **${s.words(s.second)}:** ${s.cell(0, s.second)}`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Looking at ${s.name(a)}, the ${s.measure} ${s.dice.pick("works out to", "sits at", "ended up at")} ${s.dice.pick(s.value(a), s.roughly(a))}.`;
  },
  (s) => {
    const [a] = s.ranking();
    return say`The top spot goes to *${s.name(a)}*, whose ${s.measure} of ${s.value(a)} makes up ${s.share(a)} of everything.`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`${s.name(a)} posted ${s.value(a)}; ${s.name(b)}, ${s.value(b)}; and ${s.name(c)}, ${s.value(c)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)}'s ${s.value(a)} compares with ${s.name(b)}'s ${s.value(b)}, a difference of ${s.gap(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(b)} (${s.value(b)}) lags ${s.name(a)} (${s.value(a)}) by ${s.dice.pick(s.gap(b, a), s.change(b, a))}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Compared with ${s.name(b)}, ${s.name(a)} shows ${s.change(a, b)} more ${s.measure}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`For ${s.name(a)} the figure is ${s.value(a)}, versus ${s.value(b)} for ${s.name(b)} — ${s.ratio(a, b)} as much.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`One to watch is ${s.name(a)}. It has ${s.value(a)} in ${s.measure}. It also shows ${s.cell(a, s.second)} under ${s.words(s.second)}.`;
  },
  (s) => say`The query returned ${s.count()} rows, adding up to ${s.total()} in ${s.measure}.`,
  (s) => say`In total, ${s.measure} came to **${s.total()}**, or ${s.average()} on average.`,
  (s) => {
    const order = s.ranking();
    const [a, z] = [order[0], order.at(-1)!];
    return say`Values run from a low of ${s.value(z)} (${s.name(z)}) to a high of ${s.value(a)} (${s.name(a)}).`;
  },
  (s) => {
    const [a] = s.ranking();
    return say`The ${s.measure} peaks at ${s.value(a)}, well above the mean of ${s.average()}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} contributes ${s.value(a)} and ${s.name(b)} another ${s.value(b)}, for a combined ${s.both(a, b)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Out of ${s.total()} overall, ${s.value(a)} belongs to ${s.name(a)}, a ${s.share(a)} share.`;
  },
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row) =>
          say`**${s.name(row)}**\n* ${s.measure}: ${s.value(row)}\n* ${s.words(s.second)}: ${s.cell(row, s.second)}\n\n`,
      ),
  (s) => {
    const items = s.rows(3).flatMap((row) => say`\n- ${s.value(row)} – ${s.name(row)}`);
    return say`## Highlights\n${items}`;
  },
  (s) => {
    const rows = s
      .ranking()
      .slice(0, 4)
      .flatMap(
        (row, i) => say`\n| ${`${i + 1}`} | ${s.name(row)} | ${s.value(row)} | ${s.share(row)} |`,
      );
    return say`Rank | Item | ${s.measure} | % of total\n:-:|:--|--:|--:${rows}`.map((part) =>
      typeof part === "string" ? part.replace("\n| ", "\n") : part,
    );
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`| Metric | ${s.name(a)} | ${s.name(b)} |\n|---|---|---|\n| ${s.measure} | ${s.value(a)} | ${s.value(b)} |`;
  },
  (s) => {
    const [a, b] = s.ranking();
    return say`${s.name(a)} ranks first at ${s.roughly(a)}. Close behind is ${s.name(b)}, with ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Going from ${s.name(a)} to ${s.name(b)}, ${s.measure} drops by ${s.gap(b, a)} to ${s.value(b)}.`;
  },
];
