// What py3Dmol's commands cannot do: several views, per-residue data, the camera and pictures. See qa_gui/ui/viewer/web.py.
"use strict";

const AMBIENT_LIGHT = 0.45;
const FIELD_OF_VIEW = 1; // degrees: so narrow that the camera, whose distance sets the zoom, stays outside the scene
const CAMERA_Z = 150; // 3Dmol's
const LINE_RADIUS = 0.12; // Å

const viewers = []; // one for each view that there has been
const lines = []; // a shape for each viewer
let meshes = []; // shapes of the first viewer
let inUse = [];
let bridge, camera, background;

// 3Dmol has no ambient light, and without some its colours are far darker than the legend's. It does not export
// its shaders, so they are changed on their way to WebGL.
for (const { prototype } of [window.WebGLRenderingContext, window.WebGL2RenderingContext].filter(Boolean)) {
  const shaderSource = prototype.shaderSource;
  prototype.shaderSource = function (shader, source) {
    shaderSource.call(this, shader, source
      .replaceAll(/(vLight\w+) = vec3\( 0\.0 \)/g, `$1 = vec3(${AMBIENT_LIGHT})`)
      .replaceAll(/(vLight\w+) \+= /g, `$1 += ${1 - AMBIENT_LIGHT} * `));
  };
}

function addViewer() {
  const options = { antialias: true, upscale: false, cartoonQuality: 6, orthographic: true, nomouse: true };
  const viewer = $3Dmol.createViewer(document.body.appendChild(document.createElement("div")), options);
  viewer.getRenderer().getContext().getError(); // throws where there is no context
  viewer.fov = FIELD_OF_VIEW;
  viewer.divwatcher.disconnect(); // or each change of size would be drawn twice
  viewer.intwatcher.disconnect();
  viewers.push(viewer);
}

function layOut(boxes, colour) {
  while (viewers.length < boxes.length) addViewer();
  inUse = viewers.slice(0, boxes.length);
  document.body.style.background = background = colour;
  viewers.forEach((viewer, cell) => {
    viewer.container.style.display = boxes[cell] ? "block" : "none";
    if (!boxes[cell]) return viewer.removeAllModels();
    const [left, top, width, height] = boxes[cell].map((pixels) => `${Math.round(pixels)}px`);
    Object.assign(viewer.container.style, { left, top, width, height });
    prepare(viewer, Math.round(boxes[cell][2]), Math.round(boxes[cell][3]), 1);
  });
}

// Unlike 3Dmol's own calls for these, it draws nothing.
function prepare(viewer, width, height, opacity) {
  if (viewer.WIDTH !== width || viewer.HEIGHT !== height) {
    [viewer.WIDTH, viewer.HEIGHT] = [width, height];
    viewer.updateSize();
  }
  viewer.scene.fog.color = $3Dmol.CC.color(background);
  viewer.bgColor = opacity ? viewer.scene.fog.color.getHex() : 0;
  viewer.getRenderer().setClearColorHex(viewer.bgColor, opacity);
}

// Residues are numbered by row. `pieces` keeps the cartoon from crossing a chain break.
function annotate(cell, index, secondary, pieces) {
  const atoms = viewers[cell].getModel(index).selectedAtoms({});
  let row = -1;
  atoms.forEach((atom, serial) => {
    if (serial === 0 || atom.resi !== atoms[serial - 1].resi) row++;
    atom.row = row;
    if (!secondary) return;
    atom.ss = secondary[row];
    atom.ssbegin = secondary[row] !== secondary[row - 1];
    atom.ssend = secondary[row] !== secondary[row + 1];
    atom.chain = String(pieces[row]);
  });
}

function paint(cell, index, colours, ways, elements) {
  for (const atom of viewers[cell].getModel(index).selectedAtoms({})) {
    atom.color = elements[atom.elem] ?? colours[atom.row];
    atom.way = ways[atom.row];
  }
}

function vector([x, y, z]) {
  return { x, y, z };
}

function setLines(cell, wanted) {
  viewers[cell].removeShape(lines[cell]);
  lines[cell] = wanted.length ? viewers[cell].addShape({}) : null;
  for (const [start, end, color, dashed] of wanted) {
    const line = { start: vector(start), end: vector(end), color, fromCap: 1, toCap: 1 };
    const dash = Math.max(0.25, Math.hypot(...start.map((x, axis) => x - end[axis])) / 30); // long lines are seen from afar
    line.radius = Math.min(Math.max(LINE_RADIUS, 0.4 * dash), 3 * LINE_RADIUS);
    if (dashed) lines[cell].addDashedCylinder({ ...line, dashLength: dash, gapLength: 0.8 * dash });
    else lines[cell].addCylinder(line);
  }
  delete lines[cell]?.color; // or it would take the place of each line's own
  lines[cell]?.finalize();
}

function setMeshes(wanted, color) {
  const unpacked = (text) => new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const vectors = (flat) => Array.from({ length: flat.length / 3 }, (_, at) => vector(flat.subarray(3 * at, 3 * at + 3)));
  meshes.forEach((mesh) => viewers[0].removeShape(mesh));
  meshes = wanted.map((parts) => {
    const [vertices, normals, faces] = parts.map(unpacked);
    const mesh = { vertexArr: vectors(vertices), normalArr: vectors(normals), faceArr: Array.from(faces) };
    return viewers[0].addCustom({ ...mesh, color, opacity: 0.6 });
  });
}

// `half` is half the width and height, in Å, of what must be in view. Only what lies within `slab` of the centre is
// drawn, and fog thickens from the centre back.
function aim(centre, turn, half, slab) {
  camera = [centre, turn, half, slab];
  for (const viewer of inUse) {
    const width = Math.max(half[0], (half[1] * viewer.WIDTH) / viewer.HEIGHT);
    viewer.modelGroup.position.set(...centre.map((x) => -x));
    viewer.rotationGroup.position.z = CAMERA_Z - width / Math.tan((FIELD_OF_VIEW * Math.PI) / 180);
    viewer.rotationGroup.quaternion.set(...turn);
    viewer.setSlab(-slab[0], slab[1]);
    viewer.fogStart = slab[0] / (slab[0] + slab[1]);
  }
}

// Surfaces are built by workers, so the picture is whole only when they end.
async function finish(restyled, surface) {
  for (const viewer of inUse) {
    if (restyled) {
      if (Object.keys(viewer.surfaces).length) viewer.removeAllSurfaces();
      const atoms = { model: 0, way: [1, 3] };
      if (surface) await viewer.addSurface($3Dmol.SurfaceType.MS, {}, atoms, atoms);
      viewer.render();
    } else viewer.show();
  }
  if (document.hidden) bridge.drawn();
  else requestAnimationFrame(() => setTimeout(() => bridge.drawn()));
}

// Of each view, on no background. The next `layOut` puts the views back as they were.
function pictures(width, height) {
  for (const viewer of inUse) prepare(viewer, width / devicePixelRatio, height / devicePixelRatio, 0);
  aim(...camera);
  return inUse.map((viewer) => {
    viewer.show();
    // Past its limit WebGL draws only a part, with no error.
    const { drawingBufferWidth, drawingBufferHeight } = viewer.getRenderer().getContext();
    return drawingBufferWidth < width - 2 || drawingBufferHeight < height - 2 ? "" : viewer.pngURI();
  }).join(" ");
}

new QWebChannel(qt.webChannelTransport, (channel) => {
  bridge = channel.objects.bridge;
  try {
    addViewer();
  } catch (error) {
    console.warn(error);
  }
  bridge.ready(viewers.length > 0);
});
