/** The phrasings that the checker is developed against. */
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
    const items = s.rows(3).flatMap((row, i) => say`\n${`${i + 1}`}. **${s.name(row)}**: ${s.value(row)}`);
    return say`Here is the ${s.measure} for a few of them:\n${items}`;
  },
  (s) =>
    s.rows(2).flatMap((row) => say`- ${s.name(row)} — ${s.value(row)} (${s.share(row)} of ${s.measure})\n`),
  (s) => {
    const rows = s.rows(Math.min(s.size, 5)).flatMap((row) => say`\n| ${s.name(row)} | ${s.value(row)} |`);
    return say`| ${s.labelHeading()} | ${s.measure} |\n|---|---:|${rows}`;
  },
  (s) => {
    const rows = s.rows(3).flatMap((row) => say`\n| ${s.name(row)} | ${s.value(row)} | ${s.cell(row, s.second)} |`);
    return say`| Name | ${s.measure} | ${s.words(s.second)} |\n| --- | --- | --- |${rows}`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} reached ${s.roughly(a)}, while ${s.name(b)} managed only ${s.value(b)}. The gap is ${s.gap(a, b)}.`;
  },
];
