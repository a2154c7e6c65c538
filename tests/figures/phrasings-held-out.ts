/** Phrasings for measuring only. Changing the checker to suit them spoils the measurement. */
import { type Phrasing, say } from "./scene.ts";

export const phrasings: Phrasing[] = [
  (s) => {
    const [a] = s.rows(1);
    return say`For ${s.name(a)}, the data shows ${s.value(a)} ${s.reworded(s.main)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} has a ${s.raw(s.main)} value of **${s.value(a)}**.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`A total of ${s.value(a)} ${s.reworded(s.main)} is attributed to ${s.name(a)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`*${s.name(a)}* generated ${s.value(a)} in ${s.reworded(s.main)} alongside ${s.cell(a, s.second)} in ${s.reworded(s.second)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`While ${s.name(a)} logged ${s.value(a)}, ${s.name(b)} logged just ${s.value(b)}.`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`${s.name(a)}, ${s.name(b)}, and ${s.name(c)} came in at ${s.value(a)}, ${s.value(b)}, and ${s.value(c)} respectively.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`The respective ${s.reworded(s.main)} for ${s.name(b)} and ${s.name(a)} were ${s.value(b)} and ${s.value(a)}.`;
  },
  (s) => {
    const [a, b] = s.ranking();
    return say`The highest ${s.reworded(s.main)} belongs to **${s.name(a)}** (${s.value(a)}); the runner-up is ${s.name(b)} at ${s.value(b)}.`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`Notable entries include ${s.name(a)} with ${s.value(a)}, ${s.name(b)} with ${s.value(b)} and ${s.name(c)} with ${s.value(c)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.reworded(s.main)} was ${s.value(a)} in ${s.name(a)}, compared to ${s.value(b)} in ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} exceeds ${s.name(b)} by ${s.gap(a, b)} (${s.change(a, b)}) in ${s.reworded(s.main)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Going from ${s.name(b)} to ${s.name(a)}, ${s.reworded(s.main)} rises from ${s.value(b)} to ${s.value(a)}, an increase of ${s.change(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`With ${s.value(b)} ${s.reworded(s.main)}, ${s.name(b)} trails ${s.name(a)} (${s.value(a)}).`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} contributes ${s.value(a)}, which is ${s.share(a)} of the overall ${s.total()}.`;
  },
  (s) => {
    const last = s.ranking().at(-1)!;
    return say`At the other end, ${s.name(last)} is lowest at ${s.value(last)}, against an average of ${s.average()}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`You may want to look at ${s.name(a)}: its ${s.reworded(s.main)} is ${s.value(a)}. Its ${s.reworded(s.second)} is ${s.cell(a, s.second)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} (${s.raw(s.main)}: ${s.value(a)}, ${s.raw(s.second)}: ${s.cell(a, s.second)}) outperforms ${s.name(b)} (${s.raw(s.main)}: ${s.value(b)}, ${s.raw(s.second)}: ${s.cell(b, s.second)}).`;
  },
  (s) =>
    say`### ${s.reworded(s.main)} by ${s.labelHeading()}\n\n${s.rows(3).flatMap((row) => say`* ${s.name(row)} – ${s.value(row)} (${s.share(row)})\n`)}`,
  (s) =>
    say`Key points:\n${s.rows(3).flatMap((row) => say`- **${s.value(row)}** ${s.reworded(s.main)} from ${s.name(row)}\n`)}`,
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row, i) =>
          say`${String(i + 1)}. **${s.name(row)}**\n   - ${s.words(s.main)}: ${s.value(row)}\n   - ${s.words(s.second)}: ${s.cell(row, s.second)}\n`,
      ),
  (s) =>
    say`| ${s.labelHeading()} | ${s.raw(s.main)} | % of total |\n|:--|--:|--:|\n${s.rows(3).flatMap((row) => say`| **${s.name(row)}** | ${s.value(row)} | ${s.share(row)} |\n`)}`,
  (s) =>
    say`| ${s.labelHeading()} | Detail | ${s.reworded(s.main)} |\n| --- | --- | --- |\n${s.rows(3).flatMap((row) => say`| ${s.names(row).join(" | ")} | ${s.value(row)} |\n`)}`,
  (s) => {
    const [a, b] = s.rows(2);
    return say`The ${s.names(a).join(" / ")} combination shows ${s.value(a)}, and ${s.names(b).join(" / ")} shows ${s.value(b)}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return s.dice.pick(
      say`**${s.value(0)}** is the ${s.reworded(s.main)} on record.`,
      say`The query returned a ${s.raw(s.main)} of ${s.value(0)}.`,
      say`Altogether, that makes ${s.value(0)} ${s.reworded(s.main)}.`,
    );
  },
  (s) =>
    say`The result lists ${s.count()} entries with a combined ${s.reworded(s.main)} of ${s.total()}.`,
  (s) => {
    const [a, b] = s.rows(2);
    return say`In the rows returned, ${s.name(a)} is at ${s.roughly(a)}, versus ${s.value(b)} for ${s.name(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Bei ${s.name(a)} liegt der Wert bei ${s.value(a)}, bei ${s.name(b)} dagegen nur bei ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`On compte ${s.value(a)} pour ${s.name(a)}, contre ${s.value(b)} pour ${s.name(b)}, soit un écart de ${s.gap(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} registró ${s.value(a)}, un ${s.change(a, b)} más que ${s.name(b)} (${s.value(b)}).`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)}和${s.name(b)}的${s.measure}分别是${s.value(a)}和${s.value(b)}。`;
  },
];
