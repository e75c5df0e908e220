// Enters findings into a plan, and reads beliefs and the options' values from it.
/* global Plan */
/* exported Inference */
"use strict";

/** @typedef {{weights: number[], state: number, forced: boolean, text?: string, span?: number[]}} Finding A soft one's state is -1. */
/** @typedef {Map<number, Finding>} Findings */
/** @typedef {Map<number, number[]>} ByDecision */
/** @typedef {{likelihoods: number, derivative: number}} Observable */
/** @typedef {{least: number, spread: number, sign: number, worth: number}} Utility */
/** @typedef {{plan: PlanData, total: number, selector: Observable, utilities: Utility[],
 *   cells?: Record<number, Cells>, error?: {share: number, probability: number, utility: number, trials: number},
 *   variables: (Observable & {size: number, parents: number[], cpt: number})[],
 *   decisions: {variable: number, derivative: number}[]}} Model */
/** @typedef {{logEvidence: number, beliefs: number[][], utilities: number[], total: number,
 *   options: ByDecision, made: ByDecision}} Answer */

/** Options whose worth differs by less than this share are equally good. */
const TIE = 1e-12;

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @param {number[]} values */
const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
/** @param {number} size @param {number} state */
const only = (size, state) => Array.from({ length: size }, (_, each) => Number(each === state));

class Inference {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.plan = new Plan(model.plan);
    this.decisions = model.decisions.map((decision) => decision.variable);
  }

  /** Null if the findings are impossible. Throws if they leave open how a decision was made.
   * @param {Findings} findings @returns {Answer | null} */
  answer(findings) {
    const left = this.optionsLeft(findings), made = this.past(findings, left);
    if (!made || !this.solve(findings, left, made)) return null;
    const { total } = this.model, options = new Map();
    const logEvidence = this.plan.logs(total)[0] + this.plan.scales[total];
    const answer = { logEvidence, beliefs: this.beliefs(findings), ...this.worth(), options, made };
    const above = this.above(this.informative(findings), findings, made);
    for (const [stage, d] of this.decisions.entries()) {
      if (above.has(d) || this.decisions.slice(stage).some((later) => made.has(later))) continue;
      options.set(d, answer.beliefs[d].map((_, option, { length }) => {
        this.solve(findings, new Map(left).set(d, only(length, option)), made);
        return this.worth().total;
      }));
    }
    return answer;
  }

  /** Whether the findings can occur under any policy. @param {Findings} findings */
  isPossible(findings) {
    return this.run(findings, this.optionsLeft(findings), new Map());
  }

  /** For each decision, a 1 for each option that it may take. @param {Findings} findings */
  optionsLeft(findings) {
    return new Map(this.decisions.map((d) =>
      [d, findings.get(d)?.weights.map(Math.sign) ?? Array(this.model.variables[d].size).fill(1)]));
  }

  /** Says whether the findings are possible. A decision with no policy is made at random.
   * @param {Findings} findings @param {ByDecision} left @param {ByDecision} policies */
  run(findings, left, policies, selected = only(this.model.utilities.length + 1, 0)) {
    const { variables, selector, total, plan } = this.model;
    /** @type {Map<number, number[] | null>} */
    const entered = new Map([[selector.likelihoods, selected]]);
    for (const [v, { weights, forced }] of findings) {
      if (!left.has(v)) entered.set(variables[v].likelihoods, weights);
      if (forced) entered.set(variables[v].cpt, null);
    }
    for (const [d, allowed] of left) {
      const { cpt, size } = variables[d], count = sum(allowed) || 1;
      entered.set(cpt, policies.get(d) ?? Array.from({ length: plan.cells[cpt] }, (_, i) => allowed[i % size] / count));
    }
    this.plan.run(entered);
    return this.plan.logs(total)[0] > -Infinity;
  }

  /** Finds the best policies from the last decision back (Lauritzen and Nilsson, 2001), and runs
   * under them. Null if the findings are then impossible.
   * @param {Findings} findings @param {ByDecision} left @param {ByDecision} made */
  solve(findings, left, made) {
    const policies = new Map(made), selected = [0, ...this.model.utilities.map((u) => u.worth * u.spread)];
    for (const { variable, derivative } of [...this.model.decisions].reverse()) {
      const allowed = left.get(variable) ?? [];
      if (made.has(variable) || sum(allowed) < 2) continue;
      this.run(findings, left, policies, selected);
      const worth = this.plan.logs(derivative), policy = worth.map(() => 0);
      for (let start = 0; start < worth.length; start += allowed.length) {
        const best = largest(allowed.map((may, option) => (may ? worth[start + option] : -Infinity)));
        policy[start + allowed.findIndex((may, option) => may && worth[start + option] >= best - TIE)] = 1;
      }
      policies.set(variable, policy);
    }
    return this.run(findings, left, policies) ? policies : null;
  }

  /** The policies of the decisions that a finding follows from: the best before it, of those that
   * could lead to it. Null if none could. @param {Findings} findings @param {ByDecision} left */
  past(findings, left) {
    /** @type {ByDecision} */
    const made = new Map();
    for (const found = this.informative(findings); ; ) {
      const open = this.decisions.filter((d) => sum(left.get(d) ?? []) > 1 && !made.has(d));
      const movers = found.map((v) => open.length && this.above([v], findings, made));
      const stages = movers.map((above) => largest(open.map((d, stage) => (above && above.has(d) ? stage + 1 : 0))));
      const late = found.filter((_, i) => stages[i] > 0);
      if (!late.length) return made;
      const past = open.slice(0, Math.min(...stages.filter(Boolean)));
      const before = new Map([...findings].filter(([v]) => !late.includes(v)));
      // An option that was chosen on seeing a late finding was still open before it.
      const settled = this.above(found, findings, made), could = new Map(left);
      for (const [d, allowed] of left)
        if ((findings.get(d)?.state ?? -1) >= 0 && !settled.has(d) && late.some((v) => this.above([d]).has(v)))
          could.set(d, allowed.map(() => 1));
      for (let narrowed = true; narrowed; ) {
        const best = this.solve(before, could, made);
        if (!best) return null;
        const actual = new Map([...left, ...[...could].filter(([d]) => open.includes(d))]);
        const policies = new Map([...made, ...[...best].filter(([d]) => past.includes(d))]);
        if (this.run(findings, actual, policies)) {
          for (const d of past) made.set(d, best.get(d) ?? this.always(d, could));
          break;
        }
        if (!this.run(findings, actual, made)) return null;
        const beliefs = this.beliefs(findings);
        narrowed = past.some((d) => sum(beliefs[d].map(Math.sign)) < sum(could.get(d) ?? []));
        if (!narrowed) throw new RangeError("The best policy doesn't lead to these findings. Click the options that were taken.");
        for (const d of past) could.set(d, beliefs[d].map(Math.sign));
      }
    }
  }

  /** The policy of a decision with one option left. @param {number} d @param {ByDecision} left */
  always(d, left) {
    const allowed = left.get(d) ?? [], length = this.model.plan.cells[this.model.variables[d].cpt];
    return Array.from({ length }, (_, i) => allowed[i % allowed.length]);
  }

  /** The chance nodes with a finding that says anything. @param {Findings} findings */
  informative(findings) {
    return [...findings].filter(([v, { weights, state, forced }]) =>
      !forced && !this.decisions.includes(v) && (state >= 0 || new Set(weights).size > 1)).map(([v]) => v);
  }

  /** Variables with their ancestors. With `findings`, only along the arcs that carry influence.
   * @param {number[]} start @param {Findings} [findings] @param {ByDecision} [made] */
  above(start, findings, made) {
    const reached = new Set(start);
    for (const v of reached)
      if (!findings || (this.decisions.includes(v) ? made?.has(v) : !findings.get(v)?.forced))
        for (const parent of this.model.variables[v].parents) reached.add(parent);
    return reached;
  }

  /** The marginals after a run. A possible state never gets 0. @param {Findings} findings */
  beliefs(findings) {
    return this.model.variables.map(({ derivative }, v) => {
      const weights = this.decisions.includes(v) ? null : findings.get(v)?.weights;
      const logs = this.plan.logs(derivative).map((log, state) => log + Math.log(weights?.[state] ?? 1));
      const most = largest(logs), shares = logs.map((log) => Math.exp(log - most)), total = sum(shares);
      return shares.map((share, state) => (logs[state] > -Infinity ? share / total || Number.MIN_VALUE : 0));
    });
  }

  /** Each utility's expectation after a run, and their total. */
  worth() {
    const { utilities, selector } = this.model, [none, ...logs] = this.plan.logs(selector.derivative);
    const gains = utilities.map(({ least, spread }, k) => least + spread * Math.exp(logs[k] - none));
    // What the shift by the least value leaves of a 0 is only rounding.
    const cleaned = (/** @type {number} */ value, /** @type {number} */ shift) => (Math.abs(value) > 1e-13 * shift ? value : 0);
    return {
      utilities: utilities.map(({ sign, least }, k) => cleaned(sign * gains[k], Math.abs(least))),
      total: cleaned(sum(utilities.map((u, k) => u.worth * gains[k])), sum(utilities.map((u) => u.worth * Math.abs(u.least)))),
    };
  }
}
