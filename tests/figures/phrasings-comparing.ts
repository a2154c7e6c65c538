/** Phrasings that mostly set rows against each other. */
import { type Phrasing, say } from "./scene.ts";

export const phrasings: Phrasing[] = [
  (s) => {
    s.need(s.size === 1);
    return say`Based on the data, the answer is ${s.value(0)}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`| ${s.measure} | ${s.words(s.second)} |\n|---|---|\n| ${s.value(0)} | ${s.cell(0, s.second)} |`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`In the case of ${s.name(a)}, ${s.measure} ${s.dice.pick("amounts to", "landed at", "equals")} ${s.dice.pick(s.value(a), s.roughly(a))}.`;
  },
  (s) => {
    const [a, b] = s.ranking();
    return say`The leader is **${s.name(a)}** at ${s.value(a)}, with **${s.name(b)}** in second place at ${s.value(b)}.`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`Notable ones include ${s.name(a)} with ${s.value(a)}, ${s.name(b)} with ${s.value(b)} and ${s.name(c)} with ${s.value(c)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} outperforms ${s.name(b)} by ${s.dice.pick(s.gap(a, b), s.change(a, b))} in ${s.measure}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Although ${s.name(b)} reached ${s.value(b)}, it stayed short of the ${s.value(a)} recorded by ${s.name(a)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} came in at ${s.value(a)}, up ${s.change(a, b)} from ${s.value(b)} in ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`The difference between ${s.name(a)} and ${s.name(b)} is ${s.gap(a, b)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Take ${s.name(a)}: its ${s.measure} stands at ${s.value(a)}. This represents ${s.share(a)} of all ${s.measure}.`;
  },
  (s) => say`There are ${s.count()} results, and their ${s.measure} sums to ${s.total()}.`,
  (s) => say`Overall ${s.measure} is ${s.total()}. On average, that's ${s.average()} each.`,
  (s) => {
    const z = s.ranking().at(-1)!;
    return say`At the other end, ${s.name(z)} has the smallest ${s.measure}, only ${s.value(z)}.`;
  },
  (s) => {
    const order = s.ranking();
    return say`The minimum ${s.measure} was ${s.value(order.at(-1)!)}; the maximum was ${s.value(order[0])}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} (${s.value(a)}) and ${s.name(b)} (${s.value(b)}) add up to ${s.both(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(b)} sits at ${s.value(b)}, whereas ${s.name(a)} is ${s.ratio(a, b)} that, at ${s.value(a)}.`;
  },
  (s) => {
    const items = s
      .rows(3)
      .flatMap(
        (row, i) =>
          say`\n${`${i + 1}`}) ${s.name(row)}, with ${s.measure} of ${s.value(row)} and ${s.words(s.second)} of ${s.cell(row, s.second)}`,
      );
    return say`Key findings:\n${items}`;
  },
  (s) =>
    s
      .rows(2)
      .flatMap((row) => say`#### ${s.name(row)}\n\nThe ${s.measure} here is ${s.value(row)}.\n\n`),
  (s) => {
    const rows = s
      .rows(2)
      .flatMap((row) => say`\n| ${s.value(row)} | **${s.name(row)}** | ${s.share(row)} |`);
    return say`| ${s.measure} | ${s.labelHeading()} | Share |\n|--:|---|--:|${rows}\n| **${s.total()}** | All rows | |`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`- **${s.name(a)}** is ahead, on ${s.value(a)}.\n- **${s.name(b)}** trails it by ${s.gap(b, a)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`A ${s.measure} of ${s.value(a)} was logged for ${s.name(a)}, against an average of ${s.average()}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`It's **${s.value(0)}** for the period you asked about.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`The result shows ${s.value(0)} for ${s.measure} and ${s.cell(0, s.second)} for ${s.words(s.second)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} ${s.dice.pick("finished with", "registered", "is listed at")} ${s.dice.pick(s.value(a), s.roughly(a))} in ${s.measure}.`;
  },
  (s) => {
    const [a, b, c] = s.ranking();
    s.need(s.size > 2);
    return say`${s.name(a)} tops the list (${s.value(a)}), ahead of ${s.name(b)} at ${s.value(b)} and ${s.name(c)} at ${s.value(c)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`The ${s.measure} is ${s.value(a)} in ${s.name(a)} but just ${s.value(b)} in ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} exceeds ${s.name(b)} by ${s.gap(a, b)}, or ${s.change(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Relative to ${s.name(a)}, ${s.name(b)} is down ${s.change(b, a)}, at ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} has ${s.value(a)}. By comparison, ${s.name(b)} has ${s.value(b)}, which is ${s.gap(b, a)} less.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} alone is responsible for ${s.share(a)} of ${s.measure} (${s.value(a)} out of ${s.total()}).`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`As for ${s.name(a)}, it reports ${s.words(s.second)} of ${s.cell(a, s.second)} alongside ${s.measure} of ${s.value(a)}.`;
  },
  (s) => say`The grand total is **${s.total()}**, spread over ${s.count()} records.`,
  (s) => say`Mean ${s.measure}: ${s.average()}. Combined ${s.measure}: ${s.total()}.`,
  (s) => {
    const [a] = s.ranking();
    return say`The largest ${s.measure}, ${s.value(a)}, is found in ${s.name(a)}.`;
  },
  (s) => {
    const order = s.ranking();
    return say`The ${s.measure} ranges from ${s.value(order.at(-1)!)} to ${s.value(order[0])}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Between them, ${s.name(a)} and ${s.name(b)} have ${s.both(a, b)} in ${s.measure}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)}'s ${s.measure} (${s.value(a)}) is ${s.ratio(a, b)} that of ${s.name(b)} (${s.value(b)}).`;
  },
  (s) => s.rows(3).flatMap((row) => say`+ ${s.name(row)} → ${s.value(row)}\n`),
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row, i) =>
          say`${`${i + 1}`}. ${s.name(row)}\n   - ${s.measure}: **${s.value(row)}**\n   - share: ${s.share(row)}\n`,
      ),
  (s) => {
    const rows = s
      .rows(Math.min(s.size, 4))
      .flatMap((row) => say`\n| *${s.name(row)}* | ${s.cell(row, s.second)} | ${s.value(row)} |`);
    return say`Details below.\n\n| | **${s.words(s.second)}** | **${s.measure}** |\n|:--|:-:|:-:|${rows}`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`It was ${s.value(b)} for ${s.name(b)}, then climbed to ${s.value(a)} for ${s.name(a)}.`;
  },
];
