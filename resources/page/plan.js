// Runs the steps that bneditor/export/page/plan.py describes.
/* exported Plan */
"use strict";

/** @typedef {{shape: number[], views: number[][]}} Step */
/** @typedef {{cells: number[], given: [number, number[]][], steps: Step[], isRough?: boolean}} PlanData */

/** The product of two numbers above this can't underflow. */
const SMALLEST = 1e-150;

/** Where each index into some axes lies in a view. @param {number[]} shape @param {number[]} strides */
function offsets(shape, strides, start = 0) {
  const found = new Int32Array(shape.reduce((cells, size) => cells * size, 1)).fill(start, 0, 1);
  for (let axis = shape.length - 1, done = 1; axis >= 0; done *= shape[axis--])
    for (let i = done; i < done * shape[axis]; i++) found[i] = found[i - done] + strides[axis];
  return found;
}

/** @param {number} x @param {number} y */
function logSum(x, y) {
  return x === -Infinity ? y : Math.max(x, y) + Math.log1p(Math.exp(-Math.abs(x - y)));
}

class Plan {
  /** @param {PlanData} data */
  constructor({ cells, given, steps, isRough = false }) {
    /** On grids, the far tails may underflow, which is far less than the grids' own error. */
    this.isRough = isRough;
    this.tables = cells.map((count) => new Float64Array(count));
    /** The log of the factor by which each table has been divided. */
    this.scales = new Float64Array(cells.length);
    this.inLogs = false;
    const written = new Set(steps.map((step) => step.views[0][0]));
    this.operands = [...cells.keys()].filter((table) => !written.has(table));
    /** @type {Map<number, number[]>} */
    this.given = new Map(given.map(([table, runs]) =>
      [table, runs.flatMap((value) => (value < 0 ? Array(-value).fill(0) : value))]));
    this.steps = steps.map(({ shape, views }) => {
      // Two loops over listed offsets are far quicker than one for each axis.
      let split = shape.length;
      for (let inner = 1; split > 0 && inner < 64; ) inner *= shape[--split];
      return views.map(([table, start, ...strides]) => ({
        table,
        outer: offsets(shape.slice(0, split), strides, start),
        inner: offsets(shape.slice(split), strides.slice(split)),
      }));
    });
  }

  /** Runs with some tables replaced, where null is all ones. It uses logs only if it must.
   * @param {Map<number, ArrayLike<number> | null>} entered */
  run(entered) {
    if (!this.attempt(entered, false)) this.attempt(entered, true);
  }

  /** @param {Map<number, ArrayLike<number> | null>} entered @param {boolean} inLogs */
  attempt(entered, inLogs) {
    this.inLogs = inLogs;
    for (const table of this.operands) {
      const own = this.tables[table];
      const values = entered.has(table) ? entered.get(table) : this.given.get(table);
      if (values) own.set(values);
      else own.fill(1);
      if (inLogs) own.set(own.map(Math.log));
      if (!this.rescale(table, 0)) return false;
    }
    for (const [result, first, second] of this.steps) {
      const c = this.tables[result.table].fill(inLogs ? -Infinity : 0);
      const a = this.tables[first.table], b = this.tables[second.table];
      const cs = result.inner, as = first.inner, bs = second.inner;
      for (let o = 0; o < result.outer.length; o++) {
        const z = result.outer[o], x = first.outer[o], y = second.outer[o];
        if (!inLogs) for (let i = 0; i < cs.length; i++) c[z + cs[i]] += a[x + as[i]] * b[y + bs[i]];
        else for (let i = 0; i < cs.length; i++) c[z + cs[i]] = logSum(c[z + cs[i]], a[x + as[i]] + b[y + bs[i]]);
      }
      if (!this.rescale(result.table, this.scales[first.table] + this.scales[second.table])) return false;
    }
    return true;
  }

  /** Divides a table by its largest entry, and says whether it is then safe from underflow.
   * @param {number} table @param {number} scale */
  rescale(table, scale) {
    const values = this.tables[table], zero = this.inLogs ? -Infinity : 0;
    let most = zero, least = Infinity;
    for (let i = 0; i < values.length; i++) {
      if (values[i] > most) most = values[i];
      if (values[i] < least && values[i] > zero) least = values[i];
    }
    this.scales[table] = most === zero ? 0 : scale + (this.inLogs ? most : Math.log(most));
    if (most === zero) return true;
    if (this.inLogs) for (let i = 0; i < values.length; i++) values[i] -= most;
    else if (most !== 1) for (let i = 0; i < values.length; i++) values[i] /= most;
    return this.inLogs || this.isRough || least / most > SMALLEST;
  }

  /** The logs of a table's entries after a run, up to `scales`. @param {number} table */
  logs(table) {
    return Array.from(this.tables[table], this.inLogs ? Number : Math.log);
  }
}
