// The live map. Names from the server are only ever drawn on the canvas or set as text.

/** @typedef {[number, number]} Place x and z */
/** @typedef {[string, Place]} Named */
/**
 * @typedef {object} Marks
 * @property {string} world
 * @property {Place} spawn
 * @property {number} radius
 * @property {[string, [Place, Place]][]} regions
 * @property {Named[]} warps
 * @property {Named[]} players
 */
/** @typedef {{picture?: ImageBitmap, dueAt: number}} Tile */

const TILE_PIXELS = 64;
const LEVEL_MAX = 8;
/** In pixels for each node. */
const SCALE_MIN = 1 / 256, SCALE_MAX = 16;
const MARKS_MS = 2000, TILE_MS = 20000, RETRY_MS = 3000;
const FETCHES_MAX = 6, TILES_MAX = 4096;

/** @param {string} selector */
const find = selector => /** @type {HTMLElement} */ (document.querySelector(selector));
const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

const view = {x: 0, z: 0, scale: 2};
/** @type {Marks | undefined} */
let marks;
/** @type {Map<string, Tile>} */
const tiles = new Map();
/** @type {Map<number, Place>} Each finger or button that is down, in pixels. */
const pointers = new Map();
let fetches = 0, isDrawDue = false, listed = "";

/** @type {(x: number, z: number) => Place} */
const toScreen = (x, z) => [innerWidth / 2 + (x - view.x) * view.scale, innerHeight / 2 - (z - view.z) * view.scale];
/** @type {(left: number, top: number) => Place} */
const toWorld = (left, top) => [view.x + (left - innerWidth / 2) / view.scale, view.z - (top - innerHeight / 2) / view.scale];

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  isDrawDue = false;
  if (!marks) return;
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.imageSmoothingEnabled = false;
  const level = Math.max(0, Math.min(LEVEL_MAX, Math.ceil(Math.log2(1.5 / view.scale))));
  // Coarser tiles come first, and stand in for those that have not come.
  for (let under = Math.min(LEVEL_MAX, level + 3); under >= level; under--) {
    drawTiles(marks, under, under === level || under === level + 3);
  }
  marks.regions.forEach(([name, corners]) => drawRegion(name, corners));
  marks.warps.forEach(([name, place]) => drawPin(name, place, "#ffd666"));
  marks.players.forEach(([name, place]) => drawPin(name, place, "#ffffff"));
}

/** @type {(marks: Marks, level: number, mayFetch: boolean) => void} */
function drawTiles({spawn, radius}, level, mayFetch) {
  const edge = TILE_PIXELS << level, [west, north] = toWorld(0, 0), [east, south] = toWorld(innerWidth, innerHeight);
  /** @type {(low: number, high: number, centre: number) => number[]} */
  const span = (low, high, centre) => {
    const first = Math.floor(Math.max(low, centre - radius) / edge), last = Math.floor(Math.min(high, centre + radius) / edge);
    return Array.from({length: Math.max(0, last - first + 1)}, (_, index) => first + index);
  };
  const places = span(west, east, spawn[0]).flatMap(x => span(south, north, spawn[1]).map(z => ({x, z})));
  /** @param {{x: number, z: number}} tile */
  const distance = ({x, z}) => Math.hypot((x + 0.5) * edge - view.x, (z + 0.5) * edge - view.z);
  for (const {x, z} of places.sort((one, other) => distance(one) - distance(other))) {
    const path = `tiles/${level}/${x}/${z}.png`, tile = tiles.get(path);
    if (mayFetch && fetches < FETCHES_MAX && (tile?.dueAt ?? 0) < Date.now()) fetchTile(path);
    // Whole pixels, so that no seam shows.
    const [left, top] = toScreen(x * edge, (z + 1) * edge).map(Math.round);
    const [right, bottom] = toScreen((x + 1) * edge, z * edge).map(Math.round);
    if (tile?.picture) pen.drawImage(tile.picture, left, top, right - left, bottom - top);
  }
}

/** @param {string} path */
async function fetchTile(path) {
  const tile = {...tiles.get(path), dueAt: Infinity};
  tiles.delete(path);
  tiles.set(path, tile);
  if (tiles.size > TILES_MAX) tiles.delete([...tiles.keys()][0]);
  fetches++;
  try {
    tile.picture = await createImageBitmap(await (await fetch(path)).blob());
    tile.dueAt = Date.now() + TILE_MS;
  } catch {
    tile.dueAt = Date.now() + RETRY_MS;
  }
  fetches--;
  redraw();
}

/** @type {(name: string, corners: [Place, Place]) => void} */
function drawRegion(name, [low, high]) {
  const [left, top] = toScreen(low[0], high[1] + 1), [right, bottom] = toScreen(high[0] + 1, low[1]);
  pen.fillStyle = "#5aaaff22";
  pen.strokeStyle = "#8cc4ff";
  pen.lineWidth = 1.5;
  pen.fillRect(left, top, right - left, bottom - top);
  pen.strokeRect(left, top, right - left, bottom - top);
  if (right - left > 8 * name.length) drawLabel(name, (left + right) / 2, top - 5, "#cfe6ff");
}

/** @type {(name: string, place: Place, colour: string) => void} */
function drawPin(name, [x, z], colour) {
  const [left, top] = toScreen(x + 0.5, z + 0.5);
  pen.beginPath();
  pen.arc(left, top, 4.5, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.strokeStyle = "#000";
  pen.lineWidth = 1.5;
  pen.fill();
  pen.stroke();
  drawLabel(name, left, top - 9, colour);
}

/** @type {(text: string, left: number, top: number, colour: string) => void} */
function drawLabel(text, left, top, colour) {
  pen.font = "600 13px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.lineJoin = "round";
  pen.lineWidth = 3;
  pen.strokeStyle = "#000c";
  pen.fillStyle = colour;
  pen.strokeText(text, left, top);
  pen.fillText(text, left, top);
}

/** @param {Marks} now */
function showLists({world, players, warps}) {
  // Rebuilding the lists would take the focus from whoever is going through them.
  const names = JSON.stringify([world, players.map(([name]) => name), warps.map(([name]) => name)]);
  if (names === listed) return;
  listed = names;
  document.title = find("h1").textContent = world;
  /** @type {(tag: string, textContent: string) => HTMLElement} */
  const element = (tag, textContent) => Object.assign(document.createElement(tag), {textContent});
  /** @type {(title: string, kind: "players" | "warps", entries: Named[]) => HTMLElement[]} */
  const list = (title, kind, entries) => entries.length === 0 ? [] : [element("h2", title), ...entries.map(([name]) => {
    const onclick = () => goTo(marks?.[kind].find(([other]) => other === name)?.[1] ?? [view.x, view.z]);
    return Object.assign(element("button", name), {onclick});
  })];
  find("#lists").replaceChildren(...list("Players", "players", players), ...list("Warps", "warps", warps));
}

/** @param {Place} place */
function goTo(place) {
  [view.x, view.z] = place;
  redraw();
}

/**
 * Keeps what is under that pixel there.
 * @param {number} factor
 */
function zoom(factor, left = innerWidth / 2, top = innerHeight / 2) {
  const [x, z] = toWorld(left, top);
  view.scale = Math.max(SCALE_MIN, Math.min(SCALE_MAX, view.scale * factor));
  const [movedX, movedZ] = toWorld(left, top);
  goTo([view.x + x - movedX, view.z + z - movedZ]);
}

async function poll() {
  try {
    const isFirst = !marks;
    marks = /** @type {Marks} */ (await (await fetch("marks.json")).json());
    const linked = location.hash.slice(1).split(",").map(Number), isLinked = linked.length === 3 && linked.every(Number.isFinite);
    if (isFirst) {
      [view.x, view.z, view.scale] = isLinked ? linked : [...marks.spawn, view.scale];
      zoom(1);
    }
    history.replaceState(null, "", `#${Math.round(view.x)},${Math.round(view.z)},${view.scale.toPrecision(3)}`);
    showLists(marks);
    if (!find("output").textContent?.startsWith("x")) find("output").textContent = "Drag to move, scroll to zoom";
    redraw();
  } catch {
    find("output").textContent = "The server does not answer";
  }
  setTimeout(poll, MARKS_MS);
}

canvas.addEventListener("pointerdown", event => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
});
canvas.addEventListener("lostpointercapture", event => pointers.delete(event.pointerId));
canvas.addEventListener("pointermove", ({pointerId, clientX, clientY}) => {
  const last = pointers.get(pointerId), other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  if (last && other) {
    zoom(Math.hypot(clientX - other[0], clientY - other[1]) / (Math.hypot(last[0] - other[0], last[1] - other[1]) || 1), ...other);
  } else if (last) {
    goTo([view.x - (clientX - last[0]) / view.scale, view.z + (clientY - last[1]) / view.scale]);
  }
  if (last) pointers.set(pointerId, [clientX, clientY]);
  const [x, z] = toWorld(clientX, clientY).map(Math.floor);
  find("output").textContent = `x ${x}, z ${z}`;
});
canvas.addEventListener("wheel", event => {
  event.preventDefault();
  zoom(2 ** (-Math.sign(event.deltaY) / 2), event.clientX, event.clientY);
}, {passive: false});
canvas.addEventListener("keydown", ({key}) => {
  /** @type {Record<string, Place>} */
  const steps = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};
  const [east, north] = steps[key] ?? [0, 0];
  goTo([view.x + east * 80 / view.scale, view.z + north * 80 / view.scale]);
  zoom(key === "+" ? 2 : key === "-" ? 0.5 : 1);
});
find("#closer").onclick = () => zoom(2);
find("#further").onclick = () => zoom(0.5);
onresize = redraw;
poll();
