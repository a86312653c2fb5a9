// What py3Dmol's commands cannot do: per-residue data, picking, the camera and pictures. See qa_gui/ui/viewer/web.py.
"use strict";

const PICK_PIXELS = 16;
const AMBIENT_LIGHT = 0.45;
const FIELD_OF_VIEW = (20 * Math.PI) / 180; // 3Dmol's
const CAMERA_Z = 150; // 3Dmol's

const view = document.getElementById("view");
let viewer, bridge;
let alphaCarbons = []; // of the current model, by row
let pointed = null;
let reach = 50; // Å
let framing = null; // kept until the user moves the camera, so that the structure goes on fitting a resized view

// 3Dmol has no ambient light, and without some its colours are far darker than the legend's. It does not export
// its shaders, so they are changed on their way to WebGL.
function addAmbientLight(context) {
  const shaderSource = context.shaderSource.bind(context);
  context.shaderSource = (shader, source) => shaderSource(shader, source
    .replaceAll(/(vLight\w+) = vec3\( 0\.0 \)/g, `$1 = vec3(${AMBIENT_LIGHT})`)
    .replaceAll(/(vLight\w+) \+= /g, `$1 += ${1 - AMBIENT_LIGHT} * `));
}

// Residues are numbered by row. `pieces` keeps the cartoon from crossing a chain break.
function annotate(index, secondary, pieces) {
  const atoms = viewer.getModel(index).selectedAtoms({});
  let row = -1;
  atoms.forEach((atom, serial) => {
    if (serial === 0 || atom.resi !== atoms[serial - 1].resi) row++;
    atom.row = row;
    atom.ss = secondary[row];
    atom.ssbegin = secondary[row] !== secondary[row - 1];
    atom.ssend = secondary[row] !== secondary[row + 1];
    atom.chain = String(pieces[row]);
  });
  if (index === 0) alphaCarbons = atoms.filter((atom) => atom.atom === "CA");
}

function paint(index, colours) {
  for (const atom of viewer.getModel(index).selectedAtoms({})) atom.color = colours[atom.row];
}

function setTheme(base, text, font) {
  Object.assign(document.body.style, { background: base, font });
  document.body.style.setProperty("--base", base);
  document.body.style.setProperty("--text", text);
  viewer.setBackgroundColor(base);
}

// `half` is half the width and height, in Å, of what must be in view. `depth` is how far the scene reaches.
function frame(centre, half, depth, whole, turn = whole ? [0, 0, 0, 1] : viewer.getView().slice(4, 8)) {
  framing = [centre, half, depth, whole, turn];
  reach = depth;
  const height = Math.max(half[1], (half[0] * view.clientHeight) / view.clientWidth);
  if (whole) showAllDepths();
  else cutAway(0.8 * half[1], 2.5 * half[1]);
  viewer.setView([...centre.map((x) => -x), CAMERA_Z - height / Math.tan(FIELD_OF_VIEW / 2), ...turn]);
}

// Only what lies within these distances of the centre is drawn, and fog thickens from the centre back.
function cutAway(front, back) {
  viewer.setSlab(-front, back);
  viewer.fogStart = front / (front + back);
}

function showAllDepths() {
  cutAway(3 * reach, 2.2 * reach);
}

function pointAt(row, text) {
  pointed = row === null ? null : { row, text };
  placePointer();
}

function placePointer() {
  const ring = document.getElementById("ring"), name = document.getElementById("name");
  const atom = pointed && alphaCarbons[pointed.row];
  ring.style.display = name.style.display = atom ? "block" : "none";
  if (!atom) return;
  const { x, y } = viewer.modelToScreen(atom);
  name.textContent = pointed.text;
  Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
  const left = x + 16 + name.offsetWidth < view.clientWidth ? x + 16 : x - 16 - name.offsetWidth;
  Object.assign(name.style, { left: `${left}px`, top: `${y - name.offsetHeight / 2}px` });
}

// Projecting the CA atoms is far cheaper than 3Dmol's picking, which keeps and tests every triangle.
function rowUnder(event) {
  let nearest = -1, least = PICK_PIXELS;
  viewer.modelToScreen(alphaCarbons).forEach(({ x, y }, row) => {
    const distance = Math.hypot(x - event.pageX, y - event.pageY);
    if (distance < least) [nearest, least] = [row, distance];
  });
  return nearest;
}

// Surfaces are built by workers, so the picture is whole only when they end.
async function finish(surface) {
  viewer.removeAllSurfaces();
  if (surface) await viewer.addSurface($3Dmol.SurfaceType.VDW, {}, { model: 0 }, { model: 0 });
  else viewer.render();
  requestAnimationFrame(() => setTimeout(() => bridge.drawn()));
  if (document.hidden) bridge.drawn();
}

function picture(longestSide) {
  const scale = longestSide / Math.max(view.clientWidth, view.clientHeight) / window.devicePixelRatio;
  viewer.setWidth(Math.round(view.clientWidth * scale));
  viewer.setHeight(Math.round(view.clientHeight * scale));
  viewer.render();
  const uri = viewer.pngURI();
  viewer.resize();
  return uri;
}

function listen() {
  let pressed = null;
  viewer.setViewChangeCallback(placePointer);
  view.addEventListener("mousedown", (event) => (pressed = event), true);
  view.addEventListener("wheel", () => {
    framing = null;
    showAllDepths();
  }, { capture: true, passive: true });
  view.addEventListener("mouseleave", () => bridge.hover(-1));
  view.addEventListener("mousemove", (event) => {
    if (event.buttons) framing = null;
    else bridge.hover(rowUnder(event));
  }, true);
  view.addEventListener("mouseup", (event) => {
    const still = pressed && Math.hypot(event.pageX - pressed.pageX, event.pageY - pressed.pageY) < 4;
    if (still && event.button === 0) bridge.click(rowUnder(event));
  }, true);
  new ResizeObserver(() => framing && frame(...framing)).observe(view);
}

new QWebChannel(qt.webChannelTransport, (channel) => {
  bridge = channel.objects.bridge;
  let hasWebGL = false;
  try {
    viewer = $3Dmol.createViewer(view, { antialias: true, upscale: false, cartoonQuality: 6 });
    addAmbientLight(viewer.getRenderer().getContext()); // throws where there is no context
    hasWebGL = true;
  } catch (error) {
    console.warn(error);
  }
  if (hasWebGL) listen();
  bridge.ready(hasWebGL);
});
