/** Pictures to look at after changing the page. No test compares them. */
import type { Page } from "@playwright/test";
import { join } from "node:path";

const PHONE = { width: 390, height: 800 };

/** With ASSAY_SCREENSHOTS set to a folder, saves the page there: light, dark and on a phone. */
export async function screenshots(page: Page, name: string): Promise<void> {
  const folder = process.env.ASSAY_SCREENSHOTS;
  const desktop = page.viewportSize();
  if (!folder || !desktop) return;

  async function save(look: string): Promise<void> {
    // Charts follow a new size a few frames later.
    await page.waitForTimeout(400);
    await page.screenshot({ path: join(folder!, `${name}-${look}.png`), animations: "disabled" });
  }

  await save("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await save("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(PHONE);
  await save("phone");
  await page.setViewportSize(desktop);
}
