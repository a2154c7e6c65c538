/** A catalog of 5,000 files of about 4 KB. One in ten has a line that holds MARKED. */
const FILES = 5000;
const FILE_BYTES = 4000;
/** Short, so that 500 matches fit in what one command may print. */
const MARKED = "Refund24-05";

const TYPES = ["integer", "varchar(255)", "numeric(10,2)", "timestamptz", "boolean", "uuid"];
const WORDS = `account address amount balance billing carrier category channel city code contract
  country created currency customer date delivery discount employee end fee first item ledger level
  line margin method name number order owner paid payment period plan price product quantity rate
  reason region return revenue score shipped source start status store supplier tax total type unit
  updated value vendor warehouse weight the of for each in when that was by`.split(/\s+/);

export function largeCatalog(): Record<string, string> {
  // Park and Miller's generator, so that every run has the same files.
  let state = 1;
  const pick = (list: string[]) => list[(state = (state * 16807) % 2147483647) % list.length];
  const words = (count: number) => Array.from({ length: count }, () => pick(WORDS));

  const files: Record<string, string> = {};
  for (let table = 0; table < FILES; table++) {
    let text = `name: t_${table}\nschema: public\ndescription: One row for ${words(8).join(" ")}\n`;
    if (table % 10 === 0) text += `# ${MARKED}\n`;
    text += "columns:\n";
    for (let column = 0; text.length < FILE_BYTES; column++) {
      text += `  - name: ${words(2).join("_")}_${column}\n    type: ${pick(TYPES)}\n`;
      text += `    description: The ${words(7).join(" ")}\n`;
    }
    files[`tables/${table}.yml`] = text;
  }
  return files;
}
