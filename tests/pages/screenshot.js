// `node tests/pages/screenshot.js PAGE.html` writes PAGE-light.png, wide, and PAGE-dark.png, narrow.
import path from "node:path";

import { settled, withPage } from "./support.js";

const file = path.resolve(process.argv[2]);
await withPage(file, async (page) => {
  await page.screenshot({ path: file.replace(/\.html$/, "-light.png"), fullPage: true });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 400, height: 800 });
  await settled(page);
  await page.screenshot({ path: file.replace(/\.html$/, "-dark.png"), fullPage: true });
});
