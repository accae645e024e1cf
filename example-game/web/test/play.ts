// Two players play the page in Chromium. The arguments are the game's program, and a folder for screenshots.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startBrowser, startGame } from "./rig.ts";

const [program, screenshots] = process.argv.slice(2);
const DESKTOP = { viewport: { width: 1100, height: 640 } };
const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
const MARKUP = "<img src=x><b>was</b> &amp;";
const BOB = "<i>Bob</i>";

/** Waits until the element shows `text`. */
function sees(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

function photograph(page, name) {
  return page.screenshot({ path: join(screenshots, `${name}.png`) });
}

async function logIn(page, name, password = "open sesame") {
  await page.fill("#login-name", name);
  await page.fill("#login-password", password);
  await page.click("#login-submit");
}

async function say(page, text) {
  await page.fill("#chat-text", text);
  await page.press("#chat-text", "Enter");
}

async function offerGold(page, partner, gold) {
  await page.click("#open-trade");
  await page.selectOption("#trade-partner", { label: partner });
  await page.fill("#gives-gold", String(gold));
  await page.fill("#wants-count", "2");
}

test("two players play the page", { timeout: 300_000 }, async (t) => {
  const game = await startGame(t, program);
  const browser = await startBrowser(t);
  const faults = [];

  async function open(device) {
    const page = await browser.newPage(device);
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("WebSocket connection")) {
        faults.push(message.text());
      }
    });
    // With no graphics card, two pages at 60 frames a second would take a small machine for themselves.
    await page.addInitScript(() => {
      window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 150);
    });
    await page.goto(game.url);
    return page;
  }
  const ann = await open(DESKTOP);
  const bob = await open(PHONE);

  /** Each step builds on those before it, so the first that fails ends the test. */
  async function step(name, play) {
    const start = performance.now();
    try {
      await play();
    } catch (cause) {
      await photograph(ann, "failed-desktop");
      await photograph(bob, "failed-phone");
      throw new Error(`${name}: ${cause.message} ${faults}`, { cause });
    }
    t.diagnostic(`${name} (${Math.round(performance.now() - start)} ms)`);
  }

  await step("they log in, and find company", async () => {
    await logIn(bob, BOB, "a guess");
    await sees(bob, "#login-error", "wrong password");
    await photograph(bob, "phone-login");
    await logIn(bob, BOB);
    await logIn(ann, "Ann");
    await sees(ann, "#chat-log", "Welcome, Ann!");
    await sees(ann, "#offers", "fern-bot offers 5 gold for 1 bread");
    await sees(bob, "#name", BOB);
  });

  await step("typing does not walk, and text stays text", async () => {
    await ann.keyboard.press("Enter");
    await ann.keyboard.down("d");
    await say(bob, MARKUP);
    await sees(ann, "#chat-log", `${BOB} ${MARKUP}`);
    await ann.waitForTimeout(400);
    await ann.keyboard.up("d");
    assert.equal(await ann.inputValue("#chat-text"), "d");
    assert.equal(await ann.textContent("#place"), "Meadow 0, 0");
    assert.equal(await ann.locator("img, i, #chat-log b").count(), 0);
    await say(ann, "Shall we hunt a dragon?");
    await sees(bob, "#chat-log", "Ann Shall we hunt a ******?");
  });

  await step("they walk by keys and by touch", async () => {
    await ann.keyboard.down("d");
    await sees(ann, "#place", /Meadow ([3-9]|\d\d), 0/);
    await ann.keyboard.up("d");
    // In a dungeon, no monster or bot wanders under the finger.
    await bob.tap("#travel");
    await sees(bob, "#place", "Dungeon 0, 0");
    await bob.touchscreen.tap(180 - 4 * 22, 350 + 22);
    await sees(bob, "#place", "Dungeon -4, -1");
    await bob.tap("#travel");
    await sees(bob, "#place", "Meadow 0, 0");
  });

  await step("they trade, and cannot with what they lack", async () => {
    const offer = bob.locator("#offers li", { hasText: "Ann offers" });
    await offerGold(ann, BOB, 4000);
    await ann.click("text=Send offer");
    await offer.getByText("Accept").tap();
    await sees(bob, "#notices", "lacks the goods");
    await offerGold(ann, BOB, 30);
    await photograph(ann, "desktop-trade");
    await ann.click("text=Send offer");
    await sees(bob, "#offers", "Ann offers 30 gold for 2 bread");
    await photograph(bob, "phone-offer");
    await offer.getByText("Accept").tap();
    await sees(bob, "#hero", /130 gold 3\sbread/);
    await sees(ann, "#hero", /70 gold 7\sbread/);
  });

  await step("he reads the leaderboard", async () => {
    await bob.tap("#open-leaderboard");
    await sees(bob, "#places", `${BOB}130 gold`);
    await photograph(bob, "phone-leaderboard");
    await bob.getByText("Close").tap();
    assert.equal(await bob.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  await step("she fights and loots in a dungeon", async () => {
    await photograph(ann, "desktop-meadow");
    await ann.click("#travel");
    await sees(ann, "#place", "Dungeon");
    await ann.click("#fight");
    await sees(ann, "#level", "level 2");
    await photograph(ann, "desktop-dungeon");
    await sees(ann, "#gold", "75 gold");
  });

  await step("a lost link comes back with the same session", async () => {
    game.cut();
    await sees(ann, "#connection", "Reconnecting");
    await sees(bob, "#connection", "Reconnecting");
    await say(bob, "anyone?");
    await sees(bob, "#notices", "nothing was sent");
    await photograph(bob, "phone-reconnecting");
    game.mend();
    await ann.click("#travel");
    await sees(ann, "#place", "Meadow");
    await sees(bob, "#connection", /^Connected/);
    await bob.press("#chat-text", "Enter");
    await sees(ann, "#chat-log", "anyone?");
  });

  await step("they log in again by themselves after a restart", async () => {
    game.cut();
    for (const page of [ann, bob]) {
      await page.locator("#fight:disabled").waitFor();
    }
    await game.killAndRestart();
    for (const page of [ann, bob]) {
      await page.locator("#fight:enabled").waitFor();
    }
    await say(ann, "back again");
    await sees(bob, "#chat-log", "Ann back again");
    await sees(bob, "#hero", /130 gold 3\sbread/);
  });

  await step("one who is replaced stays out", async () => {
    await bob.reload();
    await logIn(bob, "Ann");
    await sees(ann, "#login-error", "logged in somewhere else");
    await say(bob, "mine now");
    await sees(bob, "#chat-log", "Ann mine now");
    assert(await ann.isVisible("#login"));
  });

  assert.deepEqual(faults, []);
});
