// Shows the answer on the cards and the list, and keeps the findings in the link's fragment.
/* global Inference, only, sum, largest, element, startView, percentTexts, utilityTexts, evidenceText, meanText */
/* global numberText, roughText, quantityFinding, isFarOut, showQuantity */
"use strict";

/** @typedef {{name: string, label: string, states: string[], shortened?: string[], bounds?: string[],
 *   caption?: {before: string, summed: number[], after: string}}} PageNode */
/** @type {{model: Model, nodes: PageNode[], inputs: number[], entered: [number, Finding][],
 *   scenarios: [number, Finding][][]}} A form has null for each node that it hides. */
const page = JSON.parse(element("data").textContent ?? "");
const inference = new Inference(page.model);
const { cells = {}, error: measured } = page.model;
for (const entry of [page.entered, ...page.scenarios].flat())
  if (entry[1].text) entry[1] = /** @type {Finding} */ (quantityFinding(cells[entry[0]], entry[1].text));
/** On grids, no figure may look exact. @param {number[]} values */
const worthTexts = (values) => (measured ? values.map((value) => roughText(value, measured.utility)) : utilityTexts(values));
/** @param {number[]} chances */
const chanceTexts = (chances) => percentTexts(chances).map((text, i) => (!measured || !text.includes(".") ? text
  : measured.probability < 0.002 ? text.replace(/^(?=\d)/, "≈")
  : chances[i] < 0.005 ? "<1%" : chances[i] > 0.995 ? ">99%" : `≈${Math.round(100 * chances[i])}%`));
const scenarioList = /** @type {HTMLSelectElement} */ (element("scenario"));
/** @param {string} selector @param {ParentNode} within */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
/** Setting an attribute to what it was would still cost a new layout.
 * @param {Element} owner @param {string} name @param {unknown} value */
const put = (owner, name, value) => owner.getAttribute(name) === String(value) || owner.setAttribute(name, String(value));
const shown = all("[data-node]");
/** @type {Findings} */
let findings = new Map();
/** @type {Answer | null} */
let answer = null;
/** @type {HTMLElement | null} The keyboard goes back to it when its list closes. */
let listedCard = null;

/** Whether likelihoods do no more than rule states out. @param {number[]} weights */
const rulesOut = (weights) => weights.every((weight) => weight === 0 || weight === 1);

/** @param {Findings} entered */
function fragmentOf(entered) {
  const encoded = (/** @type {string} */ text) => encodeURIComponent(text.replace(/\p{Cs}/gu, "\ufffd"));
  return [...entered].map(([v, { weights, state, forced, text }]) => {
    const { name, states } = page.nodes[v];
    if (text) return `${encoded(name)}=${encoded(text.replace("= ", (sign, at) => (at ? sign : "")))}`;
    return state < 0 ? `likelihood:${encoded(name)}=${weights}` : `${forced ? "do:" : ""}${encoded(name)}=${encoded(states[state])}`;
  }).join("&");
}

/** Reads one part of a fragment, or says what is wrong with it.
 * @param {string} part @returns {[number, Finding] | string} */
function findingOf(part) {
  const [, kind, ...rest] = /^(do:|likelihood:)?([^=]*)=?(.*)$/.exec(part) ?? [];
  const [name, value] = rest.map((text) => new URLSearchParams(`x=${text.replaceAll("+", "%2B")}`).get("x") ?? "");
  const v = page.inputs.find((each) => page.nodes[each].name === name);
  if (v === undefined) return `There is no input “${name}”.`;
  if (cells[v]) {
    const found = kind ? `“${name}” takes a number or a range.` : quantityFinding(cells[v], value);
    return typeof found === "string" ? found : [v, found];
  }
  const { states } = page.nodes[v], state = states.indexOf(value);
  if (kind === "likelihood:") {
    const weights = value.split(",").map((text) => (text ? Number(text) : NaN));
    const fits = weights.length === states.length && weights.every((weight) => weight >= 0 && weight < Infinity);
    if (fits && inference.decisions.includes(v) && !rulesOut(weights)) return `“${name}” is a decision: give each option 0 or 1.`;
    return fits ? [v, { weights, state: -1, forced: false }] : `“${name}” needs ${states.length} likelihoods, none negative.`;
  }
  if (state < 0) return `“${name}” has no state “${value}”.`;
  // Only where the author has intervened is it known that the model can say what that does.
  if (kind && ![page.entered, ...page.scenarios].flat().some(([own, { forced }]) => own === v && forced))
    return `No scenario intervenes on “${name}”.`;
  return [v, { weights: only(states.length, state), state, forced: Boolean(kind) }];
}

function readFragment() {
  const read = [...new Set(location.hash.slice(1).split("&"))].filter(Boolean).map(findingOf);
  const parts = read.map((part) => (typeof part !== "string" && read.some((other) => other !== part && other[0] === part[0])
    ? `“${page.nodes[part[0]].name}” is given more than once.` : part));
  // A bare "#" says that all is retracted.
  findings = new Map(location.href.includes("#") ? parts.filter((part) => typeof part !== "string") : page.entered);
  const faults = [...new Set(parts.filter((part) => typeof part === "string"))];
  show(faults.length ? [`Part of the link is left out. ${faults.join(" ")}`] : []);
}

/** @param {Findings} entered */
function enter(entered) {
  findings = entered;
  show([]);
  history.pushState(null, "", `#${fragmentOf(entered)}`);
}

/** Such as "Smoking = yes". @param {[number, Finding]} entry */
function described([v, { weights, state, forced, text }]) {
  const { label, states } = page.nodes[v];
  if (text) return `${label}${/^[=<>≤≥]/.test(text) ? "" : ":"} ${text}`;
  if (state >= 0) return forced ? `do(${label} = ${states[state]})` : `${label} = ${states[state]}`;
  const out = states.filter((_, each) => !weights[each]);
  return out.length && rulesOut(weights)
    ? `${label} ≠ ${out.join(", ")}` : `${label} ~ ${weights.map((weight) => Number(weight.toPrecision(6))).join(" : ")}`;
}

/** Names some of the findings that clash, and would not without any one of them. */
function clashText() {
  const clash = new Map(findings);
  for (const [v, finding] of findings)
    if (!finding.forced && clash.delete(v) && inference.isPossible(clash)) clash.set(v, finding);
  const told = [...clash].filter(([, { forced }]) => !forced).map(described);
  const setting = told.length < clash.size ? " under the interventions" : "";
  return `The evidence is impossible${measured ? ", or beyond this page's grids" : ""}: ${new Intl.ListFormat("en-GB").format(told)} ${told[1] ? "clash" : "can't occur"}${setting}.`;
}

/** @param {string[]} alerts */
function show(alerts) {
  answer = null;
  try {
    answer = inference.answer(findings);
    if (!answer) alerts.push(clashText());
    const beliefs = answer?.beliefs;
    if (beliefs && Object.entries(cells).some(([v, own]) => isFarOut(own, beliefs[Number(v)]))) {
      answer = null;
      alerts.push("These findings are too far out for this page's grids, so no figures are shown.");
    }
  } catch (error) {
    alerts.push(/** @type {Error} */ (error).message);
  }
  shown.filter((view) => !view.hidden).forEach(showNode);
  for (const card of all("[data-members]")) {
    const count = membersOf(card).filter((v) => findings.has(v)).length, [foot] = all(".foot", card);
    foot.dataset.usual ??= foot.textContent ?? "";
    foot.textContent = count ? `${count} ${count > 1 ? "findings" : "finding"}` : foot.dataset.usual;
    card.classList.toggle("found", count > 0);
  }
  for (const arc of all("[data-into]")) arc.classList.toggle("cut", Boolean(findings.get(Number(arc.dataset.into))?.forced));
  element("alert").textContent = alerts.join(" ");
  element("status").textContent = !findings.size ? `Click a state${measured ? " or a curve" : ""} to enter a finding${document.querySelector("#list .note") ? ", or a title for its note" : ""}.`
    : `P(evidence)${[...findings.values()].some(({ text }) => text?.startsWith("=")) ? " or density" : ""} ${measured ? "≈" : "="} ${answer ? evidenceText(answer.logEvidence) : "–"}`;
  element("findings").replaceChildren(...[...findings].map((entry) => Object.assign(document.createElement("button"), {
    textContent: `${described(entry)} ×`,
    ariaLabel: `Retract ${described(entry)}`,
    onclick: () => enter(new Map([...findings].filter(([v]) => v !== entry[0]))),
  })));
  element("clear").toggleAttribute("disabled", !findings.size);
  const key = (/** @type {Iterable<[number, Finding]>} */ entered) => fragmentOf(new Map([...entered].sort((a, b) => a[0] - b[0])));
  const same = page.scenarios.map((scenario) => key(scenario) === key(findings));
  if (!same[scenarioList.selectedIndex - 1]) scenarioList.selectedIndex = same.indexOf(true) + 1;
}

/** The words under a node's rows. @param {number} v @param {Answer} answer */
function summaryOf(v, { beliefs, options, made, utilities, total }) {
  const { states, bounds, caption } = page.nodes[v], values = options.get(v), finding = findings.get(v);
  if (caption) {
    const whole = worthTexts([sum(caption.summed.map((k) => utilities[k])), ...utilities])[0];
    return caption.before + (caption.summed.length ? whole : "") + caption.after;
  }
  if (!inference.decisions.includes(v)) return bounds ? meanText(beliefs[v], bounds.map(Number)) : "";
  if (!values) return made.has(v) ? "made by its policy" : "made";
  const [worth, ...texts] = utilityTexts([total, ...values]);
  const best = states.filter((_, option) => texts[option] === worth && finding?.weights[option] !== 0);
  if (finding && finding.state >= 0) return "fixed";
  return !best.length ? `best policy: ${measured ? worthTexts([total])[0] : worth}` : best.length === states.length ? "all equally good" : `best: ${best.join(" or ")}`;
}

/** @param {HTMLElement} view */
function showNode(view) {
  const v = Number(view.dataset.node);
  const { label, states, shortened } = page.nodes[v], finding = findings.get(v), rows = all(".row", view);
  const write = (/** @type {string} */ part, /** @type {string} */ text, within = view) => {
    const found = within.querySelector(part);
    if (found && found.textContent !== text) found.textContent = text;
  };
  view.classList.toggle("found", Boolean(finding));
  view.classList.toggle("forced", Boolean(finding?.forced));
  if (cells[v]) {
    const texts = showQuantity(view, cells[v], answer?.beliefs[v], finding, measured?.share ?? 0);
    return Object.entries(texts).forEach(([name, text]) => write(`.${name}`, text));
  }
  write("text.badge", finding?.forced ? "do" : !finding || finding.state >= 0 ? "=" : rulesOut(finding.weights) ? "≠" : "~");
  // A card's summary is centred, and a letter takes about 5.5 pixels. The list has it whole.
  const summary = [...(answer ? summaryOf(v, answer) : "")], centre = view.querySelector("text.summary")?.getAttribute("x");
  const room = centre ? Math.floor((2 * Number(centre) - 16) / 5.5) : Infinity;
  write(".summary", summary.length > room ? `${summary.slice(0, room - 2).join("")}…` : summary.join(""));
  const utility = v - page.model.variables.length;
  if (utility >= 0) return write(".figure", answer ? worthTexts([answer.utilities[utility]])[0] : "–");

  const chances = answer?.beliefs[v] ?? states.map(() => 0);
  const values = view.querySelector("circle") ? undefined : answer?.options.get(v);
  let held = states.map((_, state) => [state]);
  if (rows.length < states.length) {
    // The first rows take the likeliest states, and any last one takes all the rest.
    const rank = (/** @type {number} */ state) =>
      state === finding?.state ? Infinity : finding?.weights[state] === 0 ? -Number.MAX_VALUE : (values ?? chances)[state];
    const ranked = [...states.keys()].sort((a, b) => rank(b) - rank(a)), listed = Math.max(rows.length - 1, 1);
    held = [...ranked.slice(0, listed).sort((a, b) => a - b).map((state) => [state]), ranked.slice(listed)];
  }
  const amounts = held.map((own) => (values ? largest(own.map((s) => values[s])) : sum(own.map((s) => chances[s]))));
  const texts = values ? worthTexts(amounts) : chanceTexts(amounts);
  const low = Math.min(...amounts, 0), high = largest(amounts);
  view.classList.toggle("weighed", Boolean(values));
  rows.forEach((row, index) => {
    const [state, ...more] = held[index], text = answer ? texts[index] : "–", [bar] = all(".bar", row);
    const share = !values ? amounts[index] : high === low ? 1 : Math.max((amounts[index] - low) / (high - low), 0.04);
    if (rows.length < states.length) write(".label", more.length ? `${more.length + 1} more…` : (shortened ?? states)[state], row);
    write(".figure", text, row);
    put(row, "data-state", more.length ? "" : state);
    row.classList.toggle("chosen", !more.length && state === finding?.state);
    row.classList.toggle("out", finding?.state === -1 && held[index].every((each) => !finding.weights[each]));
    if (row.matches("button, [role]")) {
      put(row, "aria-label", `${label}: ${more.length ? "other states" : states[state]}, ${text}`);
      put(row, "aria-pressed", row.classList.contains("chosen"));
    }
    put(bar, "visibility", share ? "visible" : "hidden");
    if (bar.tagName === "circle") bar.style.strokeDasharray = `0 ${sum(amounts.slice(0, index))} ${share} 1`;
    else if (bar.tagName === "I") bar.style.width = `${100 * share}%`;
    else put(bar, "width", Math.max(share * Number(bar.previousElementSibling?.getAttribute("width")), 1.5).toFixed(1));
  });
}

/** @param {HTMLElement} card */
function membersOf(card) {
  return (card.dataset.members ?? card.dataset.node ?? "").split(" ").map(Number);
}

/** Lists some nodes beside the cards, or all in their place, or none. @param {number[] | "all"} nodes */
function list(nodes) {
  element("list").hidden = !nodes.length;
  element("main").classList.toggle("listed", nodes === "all");
  element("as-list").setAttribute("aria-pressed", String(nodes === "all"));
  for (const field of all("#list .field")) field.hidden = nodes !== "all" && !nodes.includes(Number(field.dataset.node));
  all("#list .field:not([hidden])").forEach(showNode);
}

/** A click or a key on a row sets its finding, and elsewhere on a card lists the card's nodes.
 * @param {MouseEvent | KeyboardEvent} event */
function act(event) {
  const near = (/** @type {string} */ selector) => /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(selector));
  const row = near("button.row, .row[role]"), card = near(".card");
  if (!row?.dataset.state) {
    if (near("#view")) list(card ? membersOf(card) : []);
    if (card && event instanceof KeyboardEvent) element("close").focus();
    if (card?.dataset.node) all("#list .field:not([hidden]) input")[0]?.focus();
    listedCard = card ?? listedCard;
    return;
  }
  const v = Number(near("[data-node]")?.dataset.node), state = Number(row.dataset.state);
  const entered = new Map(findings), old = entered.get(v), { length } = page.nodes[v].states;
  entered.set(v, { weights: only(length, state), state, forced: false });
  if (event.shiftKey) {
    const weights = old?.state === -1 ? [...old.weights] : Array(length).fill(1);
    weights[state] = weights[state] ? 0 : largest(weights) || 1;
    entered.set(v, { weights, state: -1, forced: false });
    if (weights.every((weight) => weight === 1)) entered.delete(v);
  } else if (old?.state === state) {
    if (event.detail > 1) return; // A double click ends as set.
    entered.delete(v);
  }
  enter(entered);
}

element("main").addEventListener("click", act);
element("main").addEventListener("change", ({ target }) => {
  const input = /** @type {HTMLInputElement} */ (target), v = Number(input.closest("section")?.dataset.node);
  const found = input.value.trim() && quantityFinding(cells[v], input.value), entered = new Map(findings);
  if (typeof found !== "string") return enter(entered.set(v, found));
  if (found) element("alert").textContent = found;
  else if (entered.delete(v)) enter(entered);
});
if (measured) {
  const percent = (/** @type {number} */ share) => numberText(Math.ceil(1000 * share + 1e-9) / 10, 3);
  element("accuracy").textContent = `Approximate, on fixed grids. In ${measured.trials} trials, means and percentiles were within `
    + `${percent(measured.share)}% of a standard deviation, and probabilities within ${percent(measured.probability)} points`
    + `${measured.utility ? `; values within ${numberText(measured.utility, 2)}` : ""}. Other findings may do worse.`;
}
element("clear").onclick = () => enter(new Map());
scenarioList.onchange = () => enter(new Map(page.scenarios[scenarioList.selectedIndex - 1]));
addEventListener("hashchange", readFragment);
const view = /** @type {SVGSVGElement | null} */ (document.querySelector("#view"));
if (view) {
  startView(view);
  view.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act(event);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && !element("list").hidden && element("close").click());
  element("close").onclick = () => {
    list([]);
    listedCard?.focus({ preventScroll: true });
  };
  element("as-list").onclick = () => list(element("main").classList.contains("listed") ? [] : "all");
  // On a phone, the cards of a wide network would be too small to read.
  list(innerWidth < 640 && view.viewBox.baseVal.width > 2.4 * innerWidth ? "all" : []);
}
readFragment();
