// A quantity on a fixed grid: findings on it, and its card. inference/quantities/cells.py has the same sums.
/* global sum, largest, numberText, roughText */
/* exported quantityFinding, isFarOut, showQuantity */
"use strict";

/** @typedef {{low: number[], high: number[], whole: boolean, breaks: number[], limits: number[],
 *   spacing: number, unit: string}} Cells Rising intervals, and then the point masses. */

/** Reads 1200, £1,200 or 1.2k. A comma that may be a decimal point gives NaN. @param {string} text */
function amount(text) {
  const found = /^([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)\.?\d*(?:e[-+]?\d+)?) ?(k|K|M|bn)?$/.exec(text.replace(/\p{Sc}/gu, "").trim());
  const value = found && /\d/.test(found[1]) ? Number(found[1].replaceAll(",", "")) : NaN;
  return Number((value * ({ k: 1e3, K: 1e3, M: 1e6, bn: 1e9 }[found?.[2] ?? ""] ?? 1)).toPrecision(15));
}

/** The likelihood of each cell, or what is wrong with the text.
 * @param {Cells} cells @param {string} typed @returns {Finding | string} */
function quantityFinding({ low, high, whole, breaks }, typed) {
  const text = typed.trim().replace(/^= */, ""), plain = text.replaceAll("−", "-").replace("≥", ">=").replace("≤", "<=");
  const side = /^([<>])(=?)(.*)$/.exec(plain), both = /^()(.+)(?:to|\.\.|–)(.+)()$/.exec(plain) ?? /^([([])(.+), (.+)([)\]])$/.exec(plain);
  let [from, to] = both ? [amount(both[2]), amount(both[3])] : Array(2).fill(amount(side?.[3] ?? plain));
  if (!Number.isFinite(from + to) || from > to) return `“${text}” is no number or range. Try 36, > 800k or 5 to 9.`;
  const open = side ? [!side[2], !side[2]] : [both?.[1] === "(", both?.[4] === ")"];
  if (side) [from, to] = side[1] === ">" ? [from, Infinity] : [-Infinity, to];
  const at = (/** @type {number} */ x, /** @type {number} */ end) => Math.abs(x - end) <= 1e-12 * Math.abs(x);
  const span = whole ? [(open[0] ? Math.floor(from) + 1 : Math.ceil(from)) - 0.5, (open[1] ? Math.ceil(to) - 1 : Math.floor(to)) + 0.5] : [from, to];
  const weights = low.map((x, i) => (x < high[i] ? Math.max(Math.min(high[i], span[1]) - Math.max(x, span[0]), 0) / (high[i] - x)
    : Number(at(x, from) ? !open[0] : at(x, to) ? !open[1] : from < x && x < to)));
  const own = low.map((x, i) => x < high[i] && x <= from && from <= high[i]).lastIndexOf(true);
  if (from === to && !whole && !sum(weights) && own >= 0) {
    // The density runs straight from the middle of one cell to that of the next.
    const middle = (/** @type {number} */ i) => (low[i] + high[i]) / 2, near = own + (from > middle(own) ? 1 : -1);
    const share = low[near] < high[near] && !breaks.includes(Math.max(own, near)) ? (from - middle(own)) / (middle(near) - middle(own)) : 0;
    if (share) weights[near] = share / (high[near] - low[near]);
    weights[own] = (1 - share) / (high[own] - low[own]);
  }
  return { weights, state: -1, forced: false, text: from === to ? `= ${text}` : text, span: from === to ? [from, to] : span };
}

/** Whether a posterior lies where the cells are too wide to go by. @param {Cells} cells @param {number[]} chances */
function isFarOut({ low, high, limits }, chances) {
  return sum(low.map((x, i) => (x < high[i] && (high[i] <= limits[0] || x >= limits[1]) ? chances[i] : 0))) > 0.02;
}

/** @param {Cells} cells @param {number[]} chances */
function figuresOf(cells, chances, [from, to] = [-Infinity, Infinity]) {
  const [low, high] = [cells.low, cells.high].map((ends) => ends.map((x) => Math.min(Math.max(x, from), to)));
  const over = (/** @type {(x: number, width: number) => number} */ part) =>
    low.reduce((total, x, i) => total + chances[i] * part(x, high[i] - x), 0);
  const below = (/** @type {number} */ end) => over((x, width) => (width ? Math.min(Math.max((end - x) / width, 0), 1) : Number(x <= end)));
  const mean = over((x, width) => x + width / 2), sd = Math.sqrt(over((x, width) => (x + width / 2 - mean) ** 2 + width ** 2 / 12));
  const marks = [...low, ...high].sort((a, b) => a - b);
  function quantile(/** @type {number} */ share) {
    let [i, j] = [-1, marks.length - 1];
    for (let k; j - i > 1; ) [i, j] = below(marks[k = (i + j) >> 1]) >= share - 1e-9 ? [i, k] : [k, j];
    const start = i < 0 ? 0 : below(marks[i]), rise = i < 0 ? 0 : 2 * (below((marks[i] + marks[j]) / 2) - start);
    const value = rise > Math.max(share - start, 0) ? marks[i] + ((marks[j] - marks[i]) * (share - start)) / rise : marks[j];
    return cells.whole ? Math.round(value) : value;
  }
  const spikes = low.map((x, i) => [x, x < high[i] ? 0 : chances[i]]).filter(([, p]) => p > 0.005);
  return { mean, sd, blur: Math.sqrt(over((_, width) => width && Math.max(width, cells.spacing) ** 2)), below, quantile, spikes };
}

/** Draws the histogram in a box of 1 by 1, and gives the texts that go with it, by class.
 * @param {Element} view @param {Cells} cells @param {number[] | undefined} chances
 * @param {Finding | undefined} finding @param {number} error A share of the deviation. */
function showQuantity(view, cells, chances, finding, error) {
  const texts = { mean: "–", spread: "", from: "", to: "", remark: finding?.text ?? "" }, paths = { curve: "", stems: "" };
  const priced = (/** @type {string} */ text) => (/^\p{Sc}$/u.test(cells.unit) ? text.replace(/(?=\d)/, () => cells.unit) : `${text} ${cells.unit}`.trim());
  if (finding?.span && finding.span[0] === finding.span[1]) [texts.mean, texts.remark] = [`= ${priced(numberText(finding.span[0], 7))}`, ""];
  else if (chances) {
    const { mean, sd, blur, below, quantile, spikes } = figuresOf(cells, chances, /** @type {[number, number]} */ (finding?.span));
    const resolved = blur <= 0.6 * sd, text = (/** @type {number} */ x) => roughText(x, resolved ? Math.max(error, 0.002) * sd || 1e-6 * Math.abs(x) : blur);
    texts.mean = `mean ${priced(text(mean))}`;
    texts.spread = resolved ? `90%: ${text(quantile(0.05))} to ${text(quantile(0.95)).slice(1)}` : "narrower than the grid";
    const [first, last] = [0.004, 0.996].map(quantile), step = (last - first) / 48;
    if (resolved && step) {
      const edges = Array.from({ length: 49 }, (_, k) => first + k * step);
      const rest = edges.map((x) => below(x) - sum(spikes.map(([at, p]) => (at <= x ? p : 0))));
      const bars = rest.slice(1).map((p, k) => p - rest[k]), peak = largest(bars), tallest = largest([...spikes.map(([, p]) => p), sum(bars) / 2]);
      if (peak > 1e-6) paths.curve = `M0 1${bars.map((p, k) => `V${(1 - ((spikes.length ? 0.55 : 0.9) * p) / peak).toFixed(3)}H${((k + 1) / 48).toFixed(3)}`).join("")}V1`;
      paths.stems = spikes.filter(([at]) => first <= at && at <= last).map(([at, p]) => `M${(at - first) / (last - first)} 1v${(-0.9 * p) / tallest}`).join("");
      [texts.from, texts.to] = [first, last].map((x) => roughText(x, step).slice(1));
      const [[at, mass] = []] = [...spikes].sort((a, b) => b[1] - a[1]);
      if (mass && paths.curve) texts.remark ||= `≈${Math.min(Math.round(100 * mass), 99)}% at ${numberText(at ?? 0, 4)}`;
    }
  }
  for (const [name, path] of Object.entries(paths)) view.querySelector(`.${name}`)?.setAttribute("d", path);
  const input = view.querySelector("input");
  if (input && input.dataset.shown !== (finding?.text ?? "")) input.value = (input.dataset.shown = finding?.text ?? "").replace("= ", "");
  return texts;
}
