// Numbers as text, as bneditor/text.py writes them.
/* global sum, largest */
/* exported percentTexts, utilityTexts, evidenceText, meanText, roughText */
"use strict";

/** A tie, such as 6.25%, goes to the even digit as in Python. Rounding errors must not break it. */
const ROUNDING = /** @type {const} */ ({ roundingMode: "halfEven" });
const PERCENT = new Intl.NumberFormat("en", { ...ROUNDING, style: "percent", minimumFractionDigits: 1 });
const tidied = (/** @type {number} */ value) => Number(value.toPrecision(13));

/** A possible state never reads 0%, nor an uncertain one 100%. @param {number[]} chances */
function percentTexts(chances) {
  const certain = chances.filter((p) => p > 0).length === 1;
  return chances.map(tidied).map((p) =>
    !p ? "0%" : certain ? "100%" : p <= 0.0005 ? "<0.1%" : p >= 0.9995 ? ">99.9%" : PERCENT.format(p));
}

/** With so many significant digits, or all that come before the point. @param {number} value @param {number} digits */
function numberText(value, digits) {
  const size = Math.abs(value), decimals = Math.max(digits - 1 - Math.floor(Math.log10(size || 1)), 0);
  const text = size && (size < 1e-4 || size >= 1e12)
    ? Number(tidied(size).toLocaleString("en", { ...ROUNDING, maximumSignificantDigits: digits, useGrouping: false })).toExponential()
    : tidied(size).toLocaleString("en", { ...ROUNDING, maximumFractionDigits: decimals });
  return value < 0 ? `−${text}` : text;
}

/** With a ≈, and to the power of ten below its error, so that rounding adds little. @param {number} value @param {number} error */
function roughText(value, error) {
  const step = 10 ** Math.floor(Math.log10(error || 1e-6 * Math.abs(value) || 1));
  return `≈${numberText(Math.round(value / step) * step, 10)}`;
}

/** With digits enough to tell apart all that differ by more than rounding. @param {number[]} values */
function utilityTexts(values) {
  const noise = 1e-12 * largest(values.map(Math.abs));
  const texts = (/** @type {number} */ digits) => values.map((v) => numberText(Math.abs(v) > noise ? v : 0, digits));
  return texts([5, 6, 7, 8, 9].find((digits) => new Set(texts(digits)).size >= new Set(texts(10)).size) ?? 10);
}

/** A probability from its log, so that one too small for a float shows. @param {number} log */
function evidenceText(log) {
  if (Math.abs(log) < 700) return numberText(Math.exp(log), 4);
  const exponent = Math.floor(log / Math.LN10 + 2e-5); // So that 9.9999 doesn't round to 10.
  return `${numberText(10 ** (log / Math.LN10 - exponent), 4)}e${exponent}`;
}

/** The mean and the deviation, with each interval taken as even. @param {number[]} chances @param {number[]} bounds */
function meanText(chances, bounds) {
  const parts = chances.map((p, i) => [p, (bounds[i] + bounds[i + 1]) / 2, bounds[i + 1] - bounds[i]]).filter(([p]) => p);
  if (parts.some(([, , width]) => !Number.isFinite(width))) return "open-ended: no mean";
  const mean = sum(parts.map(([p, middle]) => p * middle));
  const deviation = Math.sqrt(sum(parts.map(([p, middle, width]) => p * ((middle - mean) ** 2 + width ** 2 / 12))));
  return `${numberText(Math.abs(mean) > deviation * 1e-9 ? mean : 0, 4)} ± ${numberText(deviation, 3)}`;
}
