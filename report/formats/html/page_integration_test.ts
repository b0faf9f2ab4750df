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
} from "../../../mod.ts";
import { loadPlaywright } from "../../../testing/helpers/deps.ts";
import {
  alteredFleet,
  failing,
  hostileReport,
  knownBug,
  report,
  result,
  SAVED,
} from "../../../testing/helpers/reports.ts";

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

  const printedPages = async () =>
    new TextDecoder("latin1").decode(await page.pdf()).match(/\/Type \/Page\b/g).length;

  await t.step(
    "a suite leads to its cause, of which no line is cut off, wide or narrow",
    async () => {
      const failed = Array.from({ length: 40 }, (_, n) => ({
        ...failing(
          `math/${n}`,
          { kind: n < 39 ? "wrong-status" : "wrong-value" },
          knownBug(`a bug with ${"a long name, ".repeat(12)}${n}`),
        ),
        device: saved.devices[0].id,
      }));
      for (const width of [360, 1280]) {
        await page.setViewportSize({ width, height: 800 });
        await page.goto("about:blank");
        await page.setContent(toHtml({ ...saved, results: [...saved.results, ...failed] }));
        assert.ok(await printedPages() <= 6);
        await page.locator("a.tile", { hasText: "40 known of 40" }).click();
        assert.match(
          await page.locator("pre:target:visible").innerText(),
          /^math\/39: fail\n.*up to its end/,
        );
        assert.ok(
          await page.locator("summary").evaluateAll((all) =>
            all.every((each) => each.scrollWidth <= each.clientWidth)
          ),
        );
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
      }
      await page.goto("about:blank");
    },
  );

  await t.step(
    "each link leads to its own case, and to a new failure before a known one",
    async () => {
      const rule = (link) => ({ ...knownBug(link), link });
      const kernel = "kernel void k() {}";
      const results = [
        failing("math/known", { kind: "wrong-value" }, rule("https://example.org/rule")),
        failing("api/known", { kind: "wrong-value" }, rule("javascript:alert(1)")),
        ...[1, 2, 3, 4, 5, 6].map((n) => failing(`math/new${n}`, { kind: "build", kernel })),
        result("math/right", { accuracy: { error: 1, limit: 4, unit: "ulp", at: "1" } }),
      ];
      await page.setContent(toHtml(report(results)));
      const target = async (link) => {
        await link.click();
        return await page.locator("pre:target:visible").innerText();
      };
      const tile = page.locator("a.tile.bad");
      assert.match(await tile.innerText(), /^math\s6 new, 1 known of 8/);
      assert.match(await target(tile), /^math\/new1: fail[^]*kernel void k\(\) \{\}/);
      assert.match(
        await target(page.locator("dd a", { hasText: "(math/known)" })),
        /^math\/known:/,
      );
      assert.match(await target(page.locator("dd a", { hasText: "1 new cause" })), /^math\/new1:/);
      await page.locator("summary", { hasText: /^math: .*6 new, 1 known/ }).click();
      for (const { id, known } of results.filter(({ id }) => /math\/(new|known)/.test(id))) {
        const link = page.locator("tr", { hasText: id }).locator(known ? ".warn a" : ".bad a");
        assert.match(await link.innerText(), known ? /^known fail/ : /^new fail/);
        assert.match(await target(link), new RegExp(`^${id}: fail\n.*its end[^]*clbench ${id}`));
      }
      assert.deepEqual(
        await page.locator("pre a").evaluateAll((all) => all.map(({ href }) => href)),
        ["https://example.org/rule"],
      );
      assert.match(await figure("Largest errors").textContent(), /7 failed cases left out/);
      await page.goto("about:blank");
    },
  );

  await t.step("the page has its charts, and loads nothing", async () => {
    await page.setContent(toHtml(saved));
    assert.match(await page.locator("body > :first-child").innerText(), /^OK: 62 pass, 1 skip/);
    assert.match(await figure("bandwidth").first().textContent(), /global\/read.*GB\/s/);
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
      const tiles = (await page.locator(".figure").allInnerTexts()).join();
      assert.match(tiles, /FP32\s66.2 TFLOP[^]*Memory bandwidth[^]*PCIe to the device[^]*84% of/);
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
      const lines = await page.locator("h2:text('Nodes') ~ p.bad").allInnerTexts();
      assert.deepEqual(lines.map((text) => text.split(":")[0]), ["half-link", "slow", "old"]);
      assert.match(lines[0], /at 50% of the median; \d+ limits missed/);
      assert.match(
        await page.locator("tr", { hasText: "transfer/duplex" }).locator("td.bad").textContent(),
        /^limit missed on 1;/,
      );
      assert.match(await figure(/^dma/).first().textContent(), /limit: [\d.]+ GB\/s/);
      const bars = await figure(/^transfer(?!\/)/).locator("rect.solid:first-of-type").evaluateAll((
        all,
      ) => all.map((bar) => bar.width.baseVal.value));
      assert.equal((Math.min(...bars) / Math.max(...bars)).toFixed(1), "0.5");
      assert.ok(await printedPages() <= 4);
      const tiles = await page.locator("a.tile.bad").allInnerTexts();
      assert.deepEqual(tiles.map((text) => text.split("\n")[0]), [
        "dma",
        "transfer",
        "bandwidth",
        "compute",
      ]);
      const charted = await page.locator("figure:visible text.bad").allTextContents();
      assert.deepEqual(charted, Array(3).fill(["half-link", "slow"]).flat());
      await page.setViewportSize({ width: 390, height: 740 });
      const last = await page.locator("h2:text('Nodes') ~ p.bad").last().evaluate((each) =>
        each.getBoundingClientRect().bottom + scrollY
      );
      assert.ok(last < 740);
      await page.setViewportSize({ width: 1280, height: 800 });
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
      /expected: +=1\+1 <script>[^]*actual: [^]*repeat: /,
    );
    assert.deepEqual(await page.locator("h2").allInnerTexts(), [
      "Suites",
      "Failures",
      "Charts",
      "Warnings",
      "Results",
      "Devices",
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
