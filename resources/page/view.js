// Pans and zooms the page's drawing, by mouse, touch and keyboard.
/* exported element, startView */
"use strict";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {SVGSVGElement} svg */
function startView(svg) {
  const box = svg.viewBox.baseVal, { x, y, width, height } = box, LARGEST_FIT = 1.25;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let scale = 1, least = 1, dragged = false, fittedWidth = 0;

  /** Zooms about a point of the window, and then pans by some pixels. @param {number} factor */
  function move(factor, dx = 0, dy = 0, at = { x: NaN, y: NaN }) {
    const room = svg.getBoundingClientRect(), next = Math.min(Math.max(scale * factor, least), 4);
    const [u, v] = Number.isNaN(at.x) ? [room.width / 2, room.height / 2] : [at.x - room.x, at.y - room.y];
    Object.assign(box, { x: box.x + u / scale - (u + dx) / next, y: box.y + v / scale - (v + dy) / next });
    Object.assign(box, { width: room.width / next, height: room.height / next });
    scale = next;
  }

  /** A long strip, such as time unrolled, at first shows only its start, large enough to read. */
  function fit(whole = false) {
    const room = svg.getBoundingClientRect();
    if (!room.width) return;
    scale = Math.min(room.width / width, room.height / height, LARGEST_FIT);
    least = scale / 2;
    Object.assign(box, { x: x + (width - room.width / scale) / 2, y: y + (height - room.height / scale) / 2 });
    const readable = Math.min(room.height / height, 0.8), isStrip = !whole && scale < 0.3 && width > 5 * height;
    move(isStrip ? readable / scale : 1, 0, 0, { x: room.x, y: room.y + room.height / 2 });
    fittedWidth = room.width;
  }

  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    move(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.0015)), 0, 0, event);
  }, { passive: false });
  svg.addEventListener("pointerdown", (event) => {
    dragged = pointers.set(event.pointerId, event).size > 1;
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || (!dragged && Math.hypot(event.x - last.x, event.y - last.y) < 6)) return;
    const other = [...pointers.values()].find((each) => each !== last);
    const span = (/** @type {PointerEvent} */ end) => (other ? Math.hypot(end.x - other.x, end.y - other.y) || 1 : 1);
    const at = { x: (last.x + (other ?? last).x) / 2, y: (last.y + (other ?? last).y) / 2 };
    move(span(event) / span(last), (event.x - last.x) / pointers.size, (event.y - last.y) / pointers.size, at);
    pointers.set(event.pointerId, event);
    dragged = true;
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"]))
    addEventListener(type, (event) => pointers.delete(event.pointerId));
  // A drag that began on a row sets nothing.
  svg.addEventListener("click", (event) => dragged && event.detail && event.stopPropagation(), true);
  svg.addEventListener("keydown", (event) => {
    const by = new Map([["+", [1.3]], ["=", [1.3]], ["-", [1 / 1.3]], ["ArrowLeft", [1, 60]], ["ArrowRight", [1, -60]],
      ["ArrowUp", [1, 0, 60]], ["ArrowDown", [1, 0, -60]]]).get(event.key);
    if (!by || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(by[0], by[1], by[2]);
  });
  document.addEventListener("keyup", ({ key, target }) => {
    if (key !== "Tab" || !(target instanceof SVGGElement)) return;
    const own = target.getBoundingClientRect(), room = svg.getBoundingClientRect();
    if (own.left < room.left || own.right > room.right || own.top < room.top || own.bottom > room.bottom)
      move(1, (room.left + room.right - own.left - own.right) / 2, (room.top + room.bottom - own.top - own.bottom) / 2);
  });
  element("zoom-in").onclick = () => move(1.3);
  element("zoom-out").onclick = () => move(1 / 1.3);
  element("zoom-fit").onclick = () => fit(true);
  // A change of height alone, as when a message shows, moves no card from under the pointer.
  new ResizeObserver(([{ contentRect }]) => (contentRect.width === fittedWidth ? move(1) : fit())).observe(element("viewer"));
  fit();
}
