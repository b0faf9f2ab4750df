import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import {
  merge,
  parseLimits,
  readReport,
  toHtml,
  toJunit,
  toLimits,
  withLimits,
} from "../../mod.ts";
import { loadPlaywright } from "../../testing/deps.ts";
import { alteredFleet, hostileReport, report, result, SAVED } from "../../testing/reports.ts";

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
    assert.match(await figure("bandwidth").textContent(), /global\/read.*GB\/s/);
    assert.equal(await figure("dma/sweep").locator("rect.solid").count(), 24);
    assert.equal(await figure("transfer/sizes").locator("polyline").count(), 2);
    assert.equal(
      await figure(/Timeline.*queues=3\/events=false/).locator("rect:has(title)").count(),
      96,
    );
    assert.doesNotMatch(await page.content(), /NaN|undefined|Infinity/);
    assert.deepEqual(requests, []);
  });

  await t.step(
    "the first screen has the figures and the suites, whose results open on demand",
    async () => {
      await page.setViewportSize({ width: 1280, height: 800 });
      const suite = page.locator("a.tile", { hasText: "half" });
      assert.ok((await page.locator("a.tile").last().boundingBox()).y < 800);
      assert.match(await page.locator(".tile", { hasText: "compute/float" }).innerText(), /Gop\/s/);
      const row = page.locator("td", { hasText: "half/roundTrip" });
      assert.equal(await row.isVisible(), false);
      await suite.click();
      await row.waitFor();
    },
  );

  await t.step(
    "a fleet's page begins with its bad nodes, and marks them in each spread",
    async () => {
      await page.setContent(
        toHtml(withLimits(merge(alteredFleet(saved)), parseLimits(toLimits(saved)))),
      );
      const nodes = await page.locator(".tiles").first().locator(".tile").allInnerTexts();
      assert.deepEqual(nodes.slice(0, 4).map((text) => text.split("\n")[0]), [
        "half-link",
        "slow",
        "old",
        "node-1",
      ]);
      assert.match(await figure(/^compute\/float/).locator("rect.bad").textContent(), /^slow: /);
    },
  );

  await t.step("a result's own chart is drawn, whatever its points hold", async () => {
    const series = [{ name: "<b>", points: [[1, 2], [2, "x"], [], [4, 3]] }];
    const charts = ["lines", "bars", "grid"].map((kind) => ({
      kind,
      title: `My ${kind}`,
      x: "n",
      unit: "u",
      series,
    }));
    await page.setContent(toHtml(report([result("mine/a", { charts })])));
    assert.equal(await figure("My").locator("rect:has(title)").count(), 6);
    assert.doesNotMatch(await page.content(), /NaN|undefined/);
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
    const [left, right] = await tops(/^dma\/sweep/);
    assert.equal(left, right);
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  });

  await t.step("hostile text stays text, and failures come before the rest", async () => {
    await page.setContent(toHtml(hostileReport()));
    assert.equal(await page.locator("script").count(), 0);
    assert.match(
      await page.locator("pre").textContent(),
      /expected: =1\+1 <script>[^]*actual: [^]*repeat: /,
    );
    assert.deepEqual(await page.locator("h2").allInnerTexts(), [
      "Problems",
      "Figures",
      "Suites",
      "Charts",
      "Warnings",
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
          stated: ["tests", "failures", "errors", "skipped"].map((name) => root.getAttribute(name)),
        };
      }, toJunit(merge([every("a"), every("b"), hostileReport()])));
      assert.deepEqual(parsed, {
        broken: 0,
        names: 17,
        found: [17, 3, 8, 3],
        // Jenkins's schema has no "skipped" on the root.
        stated: ["17", "3", "8", null],
      });
    },
  );
});
