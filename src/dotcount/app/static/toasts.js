// Messages over the picture. A complaint or a list stays until it is dismissed.

import { byId, element, removeButton } from "./dom.js";

const MOST_LINES = 6;
const GLANCE_MS = 4000;

/** @param {string[]} lines */
export function tell(...lines) {
  const toast = show("status", lines);
  if (lines.length === 1) setTimeout(() => toast.remove(), GLANCE_MS);
}

/** @param {string[]} lines */
export function complain(...lines) {
  show("alert", lines);
}

/**
 * @param {"status" | "alert"} role
 * @param {string[]} lines
 */
function show(role, lines) {
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const texts = [...lines.slice(0, MOST_LINES), ...more].map((line) => element("p", {}, line));
  const toast = element("div", { className: "toast", role }, element("div", {}, ...texts));
  toast.append(removeButton("Dismiss", () => toast.remove()));
  const toasts = byId("toasts");
  toasts.replaceChildren(toast);
  toasts.hidePopover(); // Shown anew, it lies above any open dialog.
  toasts.showPopover();
  return toast;
}
