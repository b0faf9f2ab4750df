/** The page's style sheet: light and dark, a phone's width, and paper. */
export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f4f5f7; --ink: #1b1f24; --quiet: #59636e; --rule: #d5d9de;
  --good: #17692f; --bad: #c0182b; --warn: #8a5a00;
  --first: #1f6fd0; --second: #c9560a; --third: #2b8a62;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #111418; --panel: #1b2027; --ink: #e4e8ed; --quiet: #9aa5b1; --rule: #343c46;
    --good: #58c777; --bad: #ff7b85; --warn: #e3b341;
    --first: #4f9cf5; --second: #f5944e; --third: #4cc39a;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 76rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
}
h1 { margin: 0 0 .5rem; font-size: 1.4rem; line-height: 1.2; }
h2 { margin: 1.1rem 0 .5rem; padding-bottom: .15rem; border-bottom: 1px solid var(--rule); font-size: 1.05rem; }
h3 { margin: 1.25rem 0 .4rem; font-size: 1rem; }
p, ul { margin: .3rem 0; }
ul { padding-left: 1.2rem; }
pre { margin: 0; padding: .75rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap; font-size: 13px; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .quiet { color: var(--quiet); }
summary { padding: .1rem 0 .1rem 1rem; text-indent: -1rem; cursor: pointer; }
a { color: inherit; }
dl { display: grid; grid-template-columns: auto 1fr; gap: .15rem 1rem; margin: .6rem 0; }
dt { color: var(--quiet); overflow-wrap: normal; }
dd, dd p { margin: 0; white-space: pre-wrap; }
dd .warn, .cause summary.warn { color: inherit; }
.cause summary.warn::marker { color: var(--warn); }
pre + pre, pre + details { margin-top: .35rem; }
dd a { text-decoration-color: var(--rule); }
pre:target { outline: 2px solid var(--first); scroll-margin-top: 5rem; }
details[open] { margin-bottom: .5rem; }
details details, details > ul { margin-left: 1rem; }
.tiles { display: grid; gap: .35rem; margin-bottom: .35rem; grid-template-columns: repeat(auto-fill, minmax(min(10.2rem, 45%), 1fr)); }
.tiles.narrow { grid-template-columns: repeat(auto-fill, minmax(7.6rem, 1fr)); font-size: 13px; }
.tile { padding: .25rem .5rem; border-radius: 6px; background: var(--panel); line-height: 1.3; text-decoration: none; }
.figure { padding: .5rem .75rem; }
.figure b { display: block; font-size: 1.1rem; }
.tile.bad { box-shadow: inset 0 0 0 1px; }
.tile small { display: block; font-size: 12px; }
.tile small:not(.bad) { color: var(--quiet); }
.shares { display: flex; gap: 1px; height: 5px; margin: .15rem 0; }
.shares i { min-width: 3px; background: currentColor; }
.shares .quiet { opacity: .35; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { min-width: 7rem; padding: .3rem .75rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
td small { display: block; color: var(--quiet); font-size: 13px; }
.charts { display: grid; gap: 1rem; margin-bottom: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 23rem), 1fr)); }
figure { margin: 0; padding: .75rem; border-radius: 6px; background: var(--panel); }
figcaption { font-weight: 600; }
figcaption small { display: block; color: var(--quiet); font-weight: 400; }
svg { display: block; width: 100%; height: auto; }
svg text { fill: var(--quiet); font-size: 11px; }
svg text.value { fill: var(--ink); }
svg text.bad { fill: var(--bad); }
svg .grid { stroke: var(--rule); }
svg .limit { stroke: var(--ink); stroke-dasharray: 4 3; }
svg .pale { opacity: .3; }
svg .first { color: var(--first); } svg .second { color: var(--second); } svg .third { color: var(--third); }
svg .solid { fill: currentColor; }
svg .curve { fill: none; stroke: currentColor; stroke-width: 2; }
@media (max-width: 40rem) {
  dd p + p { margin-top: .35rem; }
}
@media print {
  body { max-width: none; padding: 0; font-size: 11px; print-color-adjust: exact; }
  .charts { grid-template-columns: 1fr 1fr 1fr; }
  .scroll { overflow: visible; }
  figure, tr, pre { break-inside: avoid; }
  h2, h3 { break-after: avoid; }
}
`;
