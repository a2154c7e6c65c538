/** Exported files, as readers that know nothing of Assay see them. */
import { runProcess } from "./process.ts";

/** Debian's own Python, since that is where python3-openpyxl is installed. */
async function runPython<T>(script: string, input: Uint8Array): Promise<T> {
  const { status, stdout, stderr } = await runProcess("/usr/bin/python3", ["-c", script], {
    input,
  });
  if (status !== 0) throw new Error(`The reader ended with ${status}:\n${stderr}`);
  return JSON.parse(stdout) as T;
}

export function readCsv(file: Uint8Array): Promise<string[][]> {
  return runPython(
    `import csv, io, json, sys
text = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline="")
print(json.dumps(list(csv.reader(text, strict=True))))`,
    file,
  );
}

/** A date is `{ date }`, and a formula `{ formula }`. */
export function readXlsx(file: Uint8Array): Promise<unknown[][]> {
  return runPython(
    `import io, json, sys, openpyxl
from openpyxl.utils.escape import unescape
def read(cell):
    if cell.value is None: return "" if cell.data_type == "s" else None
    if cell.data_type == "f": return {"formula": cell.value}
    if cell.is_date: return {"date": cell.value.isoformat()}
    return unescape(cell.value) if cell.data_type == "s" else cell.value
sheet = openpyxl.load_workbook(io.BytesIO(sys.stdin.buffer.read())).active
print(json.dumps([[read(cell) for cell in row] for row in sheet.rows]))`,
    file,
  );
}
