// Drawing the dots.

import { colourOf, shownDots, state } from "../state.js";
import { camera, inView } from "./camera.js";

/** Beyond so many in view, dots are too small to look round, and squares draw far faster. */
const MOST_ROUND = 2500;
const LARGEST = 7;

/** @type {Map<string, OffscreenCanvas>} */
const sprites = new Map();

/**
 * In CSS pixels. A dot covers little of its object at any zoom.
 * @param {Picture} picture
 */
export function dotRadius(picture) {
  const spacing = Math.sqrt((picture.size[0] * picture.size[1]) / (shownDots(picture).length + 1));
  const radius = 0.2 * Math.min(picture.side, spacing) * camera.zoom;
  return (
    Math.round(2 * Math.min(Math.max(radius, spacing * camera.zoom < 12 ? 1 : 3), LARGEST)) / 2
  );
}

/**
 * A person's dots have a white rim, and the model's a black one.
 * @param {CanvasRenderingContext2D} pen
 * @param {Picture} picture
 */
export function drawDots(pen, picture) {
  const [[x1, y1, x2, y2], { draft }, radius] = [inView(), state, dotRadius(picture)];
  const [reach, { x, y, zoom }] = [LARGEST / camera.zoom, camera];
  /** @type {Map<number, Dot[]>} */
  const byLabel = new Map(state.view?.labels.map(({ id }) => [id, []]));
  let total = 0;
  for (let dot of shownDots(picture)) {
    if (draft && "dot" in draft && draft.dot[0] === dot[0] && draft.dot[1] === dot[1]) {
      dot = [...draft.to, dot[2], null];
    }
    if (dot[0] < x1 - reach || dot[0] > x2 + reach) continue;
    if (dot[1] < y1 - reach || dot[1] > y2 + reach) continue;
    byLabel.get(dot[2])?.push(dot);
    total += 1;
  }
  for (const [label, dots] of byLabel) {
    const colour = colourOf(label);
    if (total > MOST_ROUND) {
      const side = Math.round(2 * radius);
      pen.fillStyle = colour;
      for (const dot of dots) {
        const [left, top] = [dot[0] * zoom + x - radius, dot[1] * zoom + y - radius];
        pen.fillRect(Math.round(left), Math.round(top), side, side);
      }
      continue;
    }
    const [model, person] = ["#000", "#fff"].map((rim) => sprite(colour, rim, radius));
    const side = model.width / devicePixelRatio;
    for (const dot of dots) {
      const [left, top] = [dot[0] * zoom + x - side / 2, dot[1] * zoom + y - side / 2];
      pen.drawImage(dot[3] === null ? person : model, left, top, side, side);
    }
  }
}

/**
 * @param {string} colour
 * @param {string} rim
 * @param {number} radius
 */
function sprite(colour, rim, radius) {
  const key = [colour, rim, radius, devicePixelRatio].join();
  const known = sprites.get(key);
  if (known) return known;
  const side = Math.ceil(2 * (radius + 2) * devicePixelRatio);
  const image = new OffscreenCanvas(side, side);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
  /** @type {[number, string][]} */
  const rings = [
    [radius + Math.min(1, radius / 4), "#000"],
    [radius, rim],
    [radius * (rim === "#000" ? 0.95 : 0.7), colour],
  ];
  for (const [reach, fill] of rings) {
    pen.beginPath();
    pen.arc(side / 2, side / 2, reach * devicePixelRatio, 0, 2 * Math.PI);
    pen.fillStyle = fill;
    pen.fill();
  }
  sprites.set(key, image);
  return image;
}
