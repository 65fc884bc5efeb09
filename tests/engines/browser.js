// Opens a player's page in Chromium, holds keys, and prints where the character and its feet go.
//   node browser.js CHROMIUM PAGE PICTURE TOE KEYS...
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, path, picture, toe, ...moves] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ viewport: { width: 480, height: 360 } }), errors = [];
page.on("pageerror", (error) => errors.push(error.message));
// three.js comes from the installed package, so the test needs no network.
await page.route(/^https:/, (route) => {
  const file = route.request().url().replace(/.*three@[\d.]+/, "./node_modules/three");
  route.fulfill({ path: fileURLToPath(new URL(file, import.meta.url)) });
});
await page.goto(pathToFileURL(path).href);
await page.waitForFunction("window.player?.renderer.info.render.triangles > 0");
await page.screenshot({ path: picture });
await page.evaluate("player.renderer.setAnimationLoop(null)");
const found = {};
for (const move of moves) {
  const keys = move.split("+").filter(Boolean);
  for (const key of keys) await page.keyboard.down(key);
  found[move] = await page.evaluate((name) => Array.from({ length: 180 }, () => {
    const { body, step } = window.player;
    step(1 / 60);
    const foot = body.getObjectByName(name).getWorldPosition(body.position.clone());
    return [...body.position.toArray(), body.rotation.y, ...foot.toArray()];
  }), toe);
  for (const key of keys) await page.keyboard.up(key);
}
await browser.close();
console.log(JSON.stringify({ errors, found }));
