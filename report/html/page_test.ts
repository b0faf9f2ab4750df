import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { merge, readReport, toHtml, toJunit } from "../../mod.ts";
import { loadPlaywright } from "../../testing/deps.ts";
import { hostileReport, report, result, SAVED } from "../../testing/reports.ts";

Deno.test("in Chromium", async (t) => {
  const executablePath = Deno.env.get("PATH").split(":").map((dir) => `${dir}/chromium`).find(
    existsSync,
  );
  await using browser = await (await loadPlaywright()).chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const saved = await readReport(SAVED);
  const figure = (title) => page.locator("figure", { hasText: title });
  const tops = (title) =>
    figure(title).evaluateAll((all) => all.map((f) => f.getBoundingClientRect().top));

  await t.step("the page has its charts, and loads nothing", async () => {
    await page.setContent(toHtml(saved));
    assert.match(await page.locator("body > :first-child").innerText(), /^OK: 62 pass, 1 skip/);
    assert.match(await figure("by queue count").textContent(), /duplex limit, [\d.]+ GB\/s/);
    assert.equal(await figure("Sweep").locator("rect.solid").count(), 24);
    assert.equal(await figure("by size").locator("polyline").count(), 2);
    assert.equal(await figure("queues=3/events=false").locator("rect:has(title)").count(), 96);
    assert.doesNotMatch(await page.content(), /NaN|undefined|Infinity/);
    assert.deepEqual(requests, []);
  });

  await t.step("it is dark on a dark screen, and light on paper", async () => {
    const background = async (media) => {
      await page.emulateMedia(media);
      return await page.evaluate("getComputedStyle(document.body).backgroundColor");
    };
    assert.equal(await background({ colorScheme: "dark", media: "screen" }), "rgb(17, 20, 24)");
    assert.equal(await background({ colorScheme: "dark", media: "print" }), "rgb(255, 255, 255)");
    await page.emulateMedia({ media: "screen" });
  });

  await t.step("two devices stand side by side, and fit a phone", async () => {
    await page.setContent(
      toHtml(merge([saved, { ...saved, host: { name: "other" } }, hostileReport()])),
    );
    const [left, right] = await tops("Sweep");
    assert.equal(left, right);
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  });

  await t.step("hostile text stays text, and failures come before the rest", async () => {
    await page.setContent(toHtml(hostileReport()));
    assert.equal(await page.locator("script").count(), 0);
    assert.match(
      await page.locator("pre").innerText(),
      /expected: =1\+1 <script>[^]*actual: [^]*repeat: /,
    );
    assert.deepEqual(await page.locator("h2").allInnerTexts(), [
      "Failures",
      "Warnings",
      "Charts",
      "Results",
    ]);
  });

  await t.step(
    "JUnit is well-formed, with unique names and the kinds of problem apart",
    async () => {
      const outcomes = ["pass", "fail", "skip", "crash", "timeout", "error", "notrun"];
      const every = (host) =>
        report(outcomes.map((outcome) => result(`s/${outcome}`, { outcome, message: "m" })), host);
      const parsed = await page.evaluate((xml) => {
        const root = new DOMParser().parseFromString(xml, "text/xml").documentElement;
        const count = (tag) => root.querySelectorAll(tag).length;
        return {
          broken: count("parsererror"),
          names: new Set([...root.querySelectorAll("testcase")].map((c) =>
            c.getAttribute("name")
          )).size,
          found: ["testcase", "failure", "error", "skipped"].map(count),
          stated: ["tests", "failures", "errors", "skipped"].map((name) =>
            Number(root.getAttribute(name))
          ),
        };
      }, toJunit(merge([every("a"), every("b"), hostileReport()])));
      assert.deepEqual(parsed, {
        broken: 0,
        names: 17,
        found: [17, 3, 8, 3],
        stated: [17, 3, 8, 3],
      });
    },
  );
});
