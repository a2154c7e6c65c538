/** Phrasings for measuring only. Changing the checker to suit them spoils the measurement. */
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
    const items = s.rows(3).flatMap((row, i) => say`\n${`${i + 1}`}) ${s.name(row)}, with ${s.measure} of ${s.value(row)} and ${s.words(s.second)} of ${s.cell(row, s.second)}`);
    return say`Key findings:\n${items}`;
  },
  (s) => s.rows(2).flatMap((row) => say`#### ${s.name(row)}\n\nThe ${s.measure} here is ${s.value(row)}.\n\n`),
  (s) => {
    const rows = s.rows(2).flatMap((row) => say`\n| ${s.value(row)} | **${s.name(row)}** | ${s.share(row)} |`);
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
];
