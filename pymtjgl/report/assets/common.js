// What the page's scripts share. They are joined into one, in the order that page.py lists.
"use strict";

const byId = (id) => document.getElementById(id);
const NUMBERS = JSON.parse(byId("numbers").textContent);
const FONT = { family: "system-ui, sans-serif", size: 12, color: "#222" };

// Text enters the page only as the children of such elements, so it is never read as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, text);

// Plotly reads some HTML tags in its labels, but shows these entities as they stand.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const counted = (count) => count.toLocaleString("en");

function shown(value, missing = "–") {
  if (value === null) return missing;
  if (typeof value === "string") return value;
  if (Number.isInteger(value)) return counted(value);
  const size = Math.abs(value);
  return size < 0.001 ? value.toExponential(1) : size < 1 ? value.toFixed(3) : String(value);
}
