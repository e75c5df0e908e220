// Steps through a lesson. The link's fragment, such as #propagation/3, names the step on show.
/* global element */
"use strict";

(async () => {
  /** @type {{stages: [string, number][], steps: string}} The steps are HTML, as JSON, gzip and base64. */
  const lesson = JSON.parse(element("data").textContent ?? "");
  const packed = new Blob([Uint8Array.from(atob(lesson.steps), (letter) => letter.charCodeAt(0))]);
  /** @type {string[]} */
  const steps = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const places = lesson.stages.flatMap(([name, count], stage) =>
    Array.from({ length: count }, (_, index) => ({ link: `#${name}/${index + 1}`, stage, index, count })));
  const main = element("step"), links = [...element("stages").children], SWIPE = 50;
  let shown = 0;

  function show() {
    const hash = location.hash || places[0].link;
    const found = places.findIndex(({ link }) => link === hash || link === `${hash}/1`);
    element("alert").textContent = found < 0 ? `This lesson has no step “${hash.slice(1, 60)}”, so here is its first.` : "";
    const { stage, index, count } = places[(shown = Math.max(found, 0))];
    main.innerHTML = steps[shown];
    main.scrollTop = 0;
    links.forEach((link, own) => link.setAttribute("aria-current", own === stage ? "step" : "false"));
    links[stage].scrollIntoView({ block: "nearest", inline: "center" });
    element("count").textContent = `${links[stage].textContent} · ${index + 1}\u00a0of\u00a0${count}`;
    element("back").setAttribute("aria-disabled", String(shown === 0));
    element("next").setAttribute("aria-disabled", String(shown === steps.length - 1));
    element("spoken").textContent = [...main.querySelectorAll("#words > :not(#formula)")].map((each) => each.textContent).join(". ");
    // A graph scrolls sideways rather than shrink past reading.
    const graph = element("graph");
    graph.style.setProperty("--least", `${Number(graph.dataset.width) * 0.72}px`);
    graph.style.setProperty("--most", `${Number(graph.dataset.width) * 1.6}px`);
    graph.scrollLeft = graph.scrollWidth * Number(graph.dataset.focus) - graph.clientWidth / 2;
    point(null);
  }

  /** Lights the cells from which a number is worked out. @param {EventTarget | null} target */
  function point(target) {
    const { sources = "", working = "" } = target instanceof HTMLElement ? target.dataset : {};
    for (const cell of main.querySelectorAll("tbody [id]")) {
      cell.classList.toggle("source", sources.split(" ").includes(cell.id));
      cell.classList.toggle("result", Boolean(working) && cell === target);
    }
    element("working").textContent = working || (main.querySelector("[data-working]") ? "Point at a result to see how it is made." : "");
    element("working").classList.toggle("note", !working);
  }

  /** @param {number} step */
  function go(step) {
    if (!places[step]) return;
    location.hash = places[step].link;
    show(); // At once, so that a quick second key counts from this step.
  }

  addEventListener("hashchange", () => location.hash === places[shown].link && !element("alert").textContent || show());
  element("back").onclick = () => go(shown - 1);
  element("next").onclick = () => go(shown + 1);
  addEventListener("keydown", (event) => {
    const to = { ArrowLeft: shown - 1, PageUp: shown - 1, ArrowRight: shown + 1, PageDown: shown + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (to === undefined || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  });
  for (const type of ["pointerover", "focusin"]) main.addEventListener(type, ({ target }) => point(target));
  /** @type {Touch | null} */
  let start = null;
  main.addEventListener("touchstart", ({ touches, target }) => {
    // A finger that can pan a wide graph or table, or a zoomed page, turns no step.
    const pane = target instanceof Element ? target.closest("#graph, #tables > div") : null;
    const pans = (pane && pane.scrollWidth > pane.clientWidth + 1) || (visualViewport?.scale ?? 1) > 1.05;
    start = touches.length === 1 && !pans ? touches[0] : null;
  }, { passive: true });
  main.addEventListener("touchend", ({ changedTouches: [end] }) => {
    const [dx, dy] = start ? [end.clientX - start.clientX, end.clientY - start.clientY] : [0, 0];
    if (Math.abs(dx) > Math.max(SWIPE, 2 * Math.abs(dy))) go(shown - Math.sign(dx));
  });
  show();
})();
