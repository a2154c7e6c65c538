/** ASSAY_PROMPTS replaces the compiled-in instructions. */
import { expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { testFolder, testModel } from "../support/fixtures.ts";

test("a file replaces its prompt, however it was saved, and a question stays text", async () => {
  const model = await testModel();
  const folder = testFolder({
    "system.md": "\ufeffBe brief.\r\nAt most\r{{max_rows}} rows.\r\n",
    "system.md~": "An editor's backup",
  });
  model.enqueue({ text: "Fine." });

  await runAssay(["ask", "Is {{today}} a slot?"], { env: { ...model.env, ASSAY_PROMPTS: folder } });

  expect(model.requests[0].system).toBe("Be brief.\nAt most\n1000 rows.");
  expect(model.requests[0].question).toMatch(/^Today is \w+ \d{4}-[^]*Is \{\{today\}\} a slot\?$/);
});

test.each([
  [{ "sytem.md": "Be brief." }, /sytem\.md replaces no prompt[^]*system\.md/],
  [{ "system.md": "{{catalogue}}" }, /system\.md uses \{\{catalogue\}\}/],
  [{ "system.MD": "Be brief." }, /system\.MD replaces no prompt[^]*system\.md/],
  [{ "system.md": "\ufeff\n" }, /system\.md is empty/],
  [{ "system.md": "H\0i\0" }, /system\.md is not UTF-8/],
])("%j is refused by ask and doctor", async (files, message) => {
  const env = { ASSAY_PROMPTS: testFolder(files) };

  const [ask, doctor] = [
    await runAssay(["ask", "Hi"], { env }),
    await runAssay(["doctor"], { env }),
  ];

  expect(ask).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(doctor).toMatchObject({ status: 1, stdout: expect.stringMatching(message) });
});
