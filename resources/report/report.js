// Builds the report from its JSON. Names and notes are only ever set as text. See qa_gui/export/report.py.
"use strict";

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const columns = Object.fromEntries(report.columns.map((column) => [column.name, column]));
const viewable = report.rows.filter((row) => row.structure);
const positions = report.chains.reduce((sum, [, sequence]) => sum + sequence.length, 0);
const isComplex = report.chains.length > 1;
const FIGURES = ["interface", "p_correct", report.estimate, "p_best", "plddt", "gdt_ts", "dockq"];
const PLOT = { left: 30, top: 8, width: 522, height: 140 };
const CHAIN_COLOURS = ["#4e8fd6", "#e8a33d", "#d9667f", "#7fb241", "#8c6d4f", "#56c2d6", "#7a72d8", "#c9b93a"];
const PAE_SCALE = [[10, 75, 50], [70, 165, 115], [160, 208, 182], [247, 251, 248]];
const LARGEST_PAE = 30; // Å
let viewer = null;
let chosen = viewable[0];
let sorting = { name: "rank", sign: 1 };

function add(parent, tag, text = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function draw(tag, attributes, text = "") {
  const shape = byId("plot").appendChild(document.createElementNS(byId("plot").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return shape;
}

function mixed(fraction, scale) {
  const place = Math.min(Math.max(fraction, 0), 1) * (scale.length - 1);
  const stop = Math.min(Math.floor(place), scale.length - 2);
  return scale[stop].map((low, k) => Math.round(low + (scale[stop + 1][k] - low) * (place - stop)));
}

const colour = (fraction) => `#${mixed(fraction, report.scale).map((part) => part.toString(16).padStart(2, "0")).join("")}`;
const gradient = (scale) => `linear-gradient(to right, ${scale.map((stop) => `rgb(${stop})`)})`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function cellText(row, name) {
  const value = row.cells[name] ?? "";
  const { digits, percent } = columns[name];
  const text = typeof value === "number" ? (percent ? 100 * value : value).toFixed(digits - 2 * percent) : value;
  return name === "model" && row.mark.starred ? `★ ${text}` : text;
}

function showTable() {
  const shown = report.columns.filter((column) => column.front || byId("all-columns").checked);
  const notes = report.rows.some((row) => row.mark.note);
  byId("head").replaceChildren();
  for (const { name, title, description, digits, better } of shown) {
    const arrow = name === sorting.name ? (sorting.sign > 0 ? " ▴" : " ▾") : "";
    add(byId("head"), "th", title + arrow, { title: description, className: digits === null ? "text" : "" }).onclick = () => {
      sorting = { name, sign: name === sorting.name ? -sorting.sign : better === "higher" ? -1 : 1 };
      showTable();
    };
  }
  if (notes) add(byId("head"), "th", "Note", { className: "text" });
  const compare = (a, b) => (a === null) - (b === null) || sorting.sign * ((a > b) - (a < b));
  byId("rows").replaceChildren();
  for (const row of [...report.rows].sort((a, b) => compare(a.cells[sorting.name], b.cells[sorting.name]))) {
    const line = add(byId("rows"), "tr", "", { className: row === chosen ? "viewable chosen" : row.structure ? "viewable" : "" });
    if (row.structure) line.onclick = () => choose(row);
    for (const { name, digits } of shown) add(line, "td", cellText(row, name), { className: digits === null ? "text" : "" });
    if (notes) add(line, "td", row.mark.note, { className: "text", title: row.mark.note });
  }
}

// A table with no columns hides what holds it.
function fillTable(id, table = []) {
  byId(id).parentElement.hidden = !table.length;
  byId(id).replaceChildren();
  const element = add(byId(id), "table");
  const head = add(element, "tr");
  const lines = (table[0]?.[2] ?? []).map(() => add(element, "tr"));
  for (const [title, meaning, cells, isText] of table) {
    const className = isText ? "text" : "";
    add(head, "th", title, { title: meaning, className });
    cells.forEach((cell, place) => add(lines[place], "td", cell, { className }));
  }
}

function showPae({ pae, labels }) {
  const canvas = byId("pae");
  byId("pae-section").hidden = !pae;
  canvas.hidden = !pae?.rows;
  byId("pae-readout").textContent = pae?.rows ? "" : pae;
  if (canvas.hidden) return;
  const side = (canvas.width = canvas.height = pae.rows.length);
  const errors = Array.from(atob(pae.errors), (letter) => letter.charCodeAt(0) / pae.steps);
  const context = canvas.getContext("2d"), image = context.createImageData(side, side);
  errors.forEach((error, at) => image.data.set([...mixed(error / LARGEST_PAE, PAE_SCALE), 255], 4 * at));
  context.putImageData(image, 0, 0);
  for (const edge of pae.edges) {
    context.fillRect(edge, 0, 1, side);
    context.fillRect(0, edge, side, 1);
  }
  canvas.onmousemove = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map((pixels) => Math.max(0, Math.min(Math.floor((pixels / canvas.clientWidth) * side), side - 1)));
    byId("pae-readout").textContent = `${labels[pae.rows[x]]}, aligned on ${labels[pae.rows[y]]}: ${errors[y * side + x].toFixed(1)} Å`;
  };
}

function showPlot({ positions: places, values, labels }) {
  byId("plot").replaceChildren();
  const step = PLOT.width / positions;
  const y = (value) => PLOT.top + (1 - value) * PLOT.height;
  for (const level of [0, 0.5, 1]) {
    draw("line", { x1: PLOT.left, x2: PLOT.left + PLOT.width, y1: y(level), y2: y(level) });
    draw("text", { x: PLOT.left - 6, y: y(level) + 4, "text-anchor": "end" }, level.toFixed(1));
  }
  values.forEach((value, row) => {
    const x = PLOT.left + places[row] * step;
    draw("rect", { x, y: y(value), width: step + 0.3, height: value * PLOT.height, fill: colour(value) });
    const target = draw("rect", { x, y: PLOT.top, width: step, height: PLOT.height, fill: "transparent" });
    target.onmouseenter = () => (byId("readout").textContent = `${labels[row]}: ${value.toFixed(2)}`);
  });
  ["start", "middle", "middle", "middle", "end"].forEach((anchor, tick) => {
    const row = Math.round((tick / 4) * (values.length - 1));
    draw("text", { x: PLOT.left + (places[row] + 0.5) * step, y: y(0) + 16, "text-anchor": anchor }, labels[row]);
  });
  byId("plot").onmouseleave = () => (byId("readout").textContent = "");
}

function showStructure({ pdb, trace }) {
  const first = !viewer.getModel();
  viewer.removeAllModels();
  const atoms = viewer.addModel(pdb, "pdb").selectedAtoms({ atom: "CA", hetflag: false });
  const chains = byId("by-chain").checked ? [...new Set(atoms.map((atom) => atom.chain))] : [];
  const chainColour = (chain) => CHAIN_COLOURS[Math.max(chains.indexOf(chain), 0) % CHAIN_COLOURS.length];
  byId("chain-key").replaceChildren();
  for (const chain of chains) add(byId("chain-key"), "b", `■ ${chain}`).style.color = chainColour(chain);
  const colorfunc = (atom) => (chains.length ? chainColour(atom.chain) : colour(atom.b / 100));
  viewer.setStyle({}, { cartoon: { colorfunc, ...(trace && { style: "trace" }) } });
  const nucleic = { resn: ["A", "C", "G", "U", "DA", "DC", "DG", "DT"] };
  viewer.setStyle(nucleic, { cartoon: { color: "#aaaaaa" } });
  viewer.addStyle({ hetflag: true, not: { resn: ["HOH", "WAT", "MSE"] } }, { stick: { radius: 0.2 }, sphere: { scale: 0.22 } });
  if (first) viewer.zoomTo();
  viewer.render();
}

function choose(row) {
  chosen = row;
  byId("chooser").selectedIndex = viewable.indexOf(row);
  byId("figures").replaceChildren();
  const figure = (title, text, description) => {
    const box = add(byId("figures"), "div", "", { title: description });
    add(box, "dt", title);
    add(box, "dd", text);
  };
  for (const name of FIGURES.filter((name) => (row.cells[name] ?? null) !== null)) {
    figure(columns[name].title, cellText(row, name), columns[name].description);
    const ends = [row.cells[`${name}_low`], row.cells[`${name}_high`]];
    if (ends.every(Number.isFinite)) figure("80% interval", ends.map((end) => end.toFixed(2)).join("–"), "");
  }
  byId("note").textContent = row.mark.note;
  const { geometry, geometryCount } = row.structure;
  byId("geometry-count").textContent = counted(geometryCount, "geometry problem");
  byId("geometry").replaceChildren();
  for (const sentence of geometry) add(byId("geometry"), "li", sentence);
  if (geometryCount > geometry.length) add(byId("geometry"), "li", `And ${geometryCount - geometry.length} more.`);
  showPlot(row.structure);
  showPae(row.structure);
  for (const name of ["interfaces", "domains"]) fillTable(name, row.structure.tables[name]);
  for (const name of document.querySelectorAll(".chosen-name")) name.textContent = row.cells.model;
  showTable();
  if (viewer) showStructure(row.structure);
}

function showPool() {
  document.title = report.title;
  byId("title").textContent = report.title;
  byId("summary").textContent =
    `${isComplex ? `${counted(positions, "residue")} in all. ` : ""}` +
    `Ranked by ${report.rankedBy}${report.region ? ` over ${report.region}` : ""}. Sequence predictions: ${report.priors}.`;
  byId("verdict").textContent = report.verdict;
  byId("ramp").style.background = gradient(report.scale);
  byId("pae-ramp").style.background = gradient(PAE_SCALE);
  byId("methods").textContent = report.methods;
  byId("advised").textContent = report.advice.model;
  byId("advice").textContent = report.advice.verdict;
  fillTable("segments", report.advice.segments);
  byId("cluster-note").textContent = `Models in one cluster have one ${isComplex ? "way of binding" : "shape"}. A large cluster need not be right.`;
  fillTable("clusters", report.clusters);
  byId("chain-switch").hidden = !isComplex;
  byId("by-chain").checked = isComplex;
  byId("meaning").textContent = report.track.description;
  byId("table-note").textContent =
    (report.rows.length < report.count ? `The best and the marked: ${report.rows.length} of the pool's models. ` : "") +
    "Click a blue row to see the model in 3D, or a heading to sort.";
  for (const row of viewable) add(byId("chooser"), "option", `Rank ${row.cells.rank}: ${cellText(row, "model")}`);
  for (const note of report.notes) add(byId("problems"), "li", note);
  for (const { name, cause, ranked } of report.problems) add(byId("problems"), "li", `${name}${ranked ? "" : " is not ranked"}: ${cause}`);
  if (report.problemCount > report.problems.length) add(byId("problems"), "li", `And ${report.problemCount - report.problems.length} more.`);
  byId("remarks").hidden = !byId("problems").childElementCount;
  for (const [name, sequence] of report.chains) {
    add(byId("chains"), "dt", `Chain ${name}`);
    add(byId("chains"), "dd", sequence);
  }
  for (const { title, description, better } of report.columns) {
    add(byId("glossary"), "dt", title);
    add(byId("glossary"), "dd", description + (better ? ` The ${better}, the better.` : ""));
  }
  byId("footer").textContent = `Made with DecoyLens ${report.release}. The 3D view is 3Dmol.js.`;
}

showPool();
if (document.createElement("canvas").getContext("webgl")) viewer = $3Dmol.createViewer(byId("view"), { backgroundColor: "white" });
else add(byId("view"), "p", "This browser has no WebGL, which the 3D view needs.", { className: "quiet" });
byId("chooser").onchange = () => choose(viewable[byId("chooser").selectedIndex]);
byId("by-chain").onchange = () => choose(chosen);
byId("all-columns").onchange = showTable;
choose(chosen);
