// The server sends a finished SVG. This adds hovering, choosing, folding, zooming and the keyboard.
// Panning is the browser's own scrolling, so touch works as it does everywhere else.

const SVG = "http://www.w3.org/2000/svg";
const READABLE = 0.68, LARGEST_FIT = 1.15, MOST_ZOOM = 3, ZOOM_STEP = 1.25;
const DETAILS_HEIGHT = 270, HEADER_HEIGHT = 80;
const viewers = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const viewer = viewers.get(parentElement);
  viewer.tell = (node) => setStateValue("chosen", node === null ? null : { tree: data.tree, node });
  viewer.show(data);
  return () => viewer.watcher.disconnect();
}

function make(parent, name, attributes) {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

class Viewer {
  constructor(root) {
    this.root = root;
    this.stage = root.querySelector(".stage");
    this.data = {};
    this.watcher = new ResizeObserver(() => this.resized());
    this.watcher.observe(this.stage);
    const actions = {
      in: () => this.zoom(this.scale * ZOOM_STEP),
      out: () => this.zoom(this.scale / ZOOM_STEP),
      fit: () => this.zoom(this.fitting()),
      save: () => this.save(),
    };
    for (const button of root.querySelectorAll("button")) button.onclick = actions[button.dataset.do];
    this.zoomKeys = { "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit };
    this.stage.onkeydown = (event) => this.pressed(event);
    this.stage.onclick = (event) => this.clicked(event);
    this.stage.onpointerover = (event) => this.light(this.nodeAt(event));
    this.stage.onpointerleave = () => this.light(null);
    this.stage.onpointerdown = () => (this.dragged = 0);
    this.stage.onpointermove = (event) => this.drag(event);
    this.stage.addEventListener("wheel", (event) => this.wheeled(event), { passive: false });
  }

  show(data) {
    const before = this.data;
    this.data = data;
    if (data.tree !== before.tree) Object.assign(this, { folded: new Set(), zoomed: false, current: null });
    if (data.svg !== before.svg) this.draw();
    this.mark(data.chosen);
    if (data.chosen !== null && data.chosen === this.reveal) setTimeout(() => this.revealDetails(), 100);
  }

  draw() {
    const hadFocus = this.stage.matches(":focus-within");
    const { scrollLeft, scrollTop } = this.stage;
    this.svg = new DOMParser().parseFromString(this.data.svg, "image/svg+xml").documentElement;
    this.svg.setAttribute("role", "tree");
    this.svg.setAttribute("aria-describedby", "keys");
    this.svg.querySelector(".edges").setAttribute("aria-hidden", "true");
    this.stage.replaceChildren(this.svg);
    this.nodes = new Map();
    for (const element of this.svg.querySelectorAll(".node")) this.adopt(element);
    for (const key of this.root.querySelectorAll(".key")) {
      key.hidden = !this.svg.querySelector(`.edge.${key.classList[1]}`);
    }
    this.refold();
    this.stage.scrollTo(scrollLeft, scrollTop);
    this.focus(this.nodes.get(this.current?.id) ?? this.nodes.values().next().value, hadFocus);
  }

  adopt(element) {
    const id = Number(element.dataset.id), parent = this.nodes.get(Number(element.dataset.parent));
    const box = element.querySelector(".box"), { e: x, f: y } = element.transform.baseVal[0].matrix;
    const [width, height] = [box.width.baseVal.value, box.height.baseVal.value];
    const edge = this.svg.querySelector(`.edge[data-id="${id}"]`);
    const node = { id, element, edge, parent, children: [], x, y, width, height, depth: (parent?.depth ?? 0) + 1 };
    this.nodes.set(id, node);
    parent?.children.push(node);

    const states = { path: "on the path so far", route: "on the route to the target", closed: "ruled out" };
    const state = Object.keys(states).find((name) => element.classList.contains(name));
    const words = [element.dataset.edge, element.querySelector("title").textContent, states[state]];
    element.setAttribute("role", "treeitem");
    element.setAttribute("aria-level", node.depth);
    element.setAttribute("aria-label", words.filter(Boolean).join(", "));
    element.setAttribute("tabindex", -1);
    const ring = { x: -width / 2 - 4, y: -height / 2 - 4, width: width + 8, height: height + 8 };
    element.prepend(make(element, "rect", { class: "ring", ...ring, rx: box.rx.baseVal.value + 4 }));
    if (element.classList.contains("fork")) {
      const at = this.svg.dataset.sideways === "1" ? `${width / 2 + 4},0` : `0,${height / 2 + 4}`;
      const fold = make(element, "g", { class: "fold", transform: `translate(${at})` });
      make(fold, "circle", { class: "reach", r: 12 });
      make(fold, "circle", { r: 8 });
      node.sign = make(fold, "text", { y: 4.5 });
    }
  }

  nodeAt(event) {
    return this.nodes.get(Number(event.target.closest(".node")?.dataset.id));
  }

  light(end) {
    for (const element of this.svg.querySelectorAll(".lit")) element.classList.remove("lit");
    for (let node = end; node; node = node.parent) {
      node.element.classList.add("lit");
      node.edge?.classList.add("lit");
    }
  }

  mark(chosen) {
    this.chosen = chosen;
    for (const { id, element } of this.nodes.values()) {
      element.classList.toggle("chosen", id === chosen);
      element.setAttribute("aria-selected", id === chosen);
    }
  }

  choose(node) {
    this.mark(node && node.id !== this.chosen ? node.id : null);
    this.tell(this.chosen);
    // The details appear under the tree. Bring them into sight, once the page has room for them.
    if (this.chosen !== null) this.reveal = node.id;
  }

  revealDetails() {
    const node = this.nodes.get(this.reveal), bar = this.root.querySelector(".bar");
    this.reveal = null;
    if (!node) return;
    const below = bar.getBoundingClientRect().bottom + DETAILS_HEIGHT - window.innerHeight;
    const by = Math.min(below, node.element.getBoundingClientRect().top - HEADER_HEIGHT);
    if (by <= 0) return;
    bar.style.scrollMarginBottom = `${DETAILS_HEIGHT - below + by}px`;
    bar.scrollIntoView({ block: "end", behavior: matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth" });
  }

  focus(node, really = true) {
    this.current?.element.setAttribute("tabindex", -1);
    node.element.setAttribute("tabindex", 0);
    this.current = node;
    if (really) node.element.focus();
  }

  clicked(event) {
    const node = this.nodeAt(event);
    if (!node || this.dragged > 5) return;
    this.focus(node);
    event.target.closest(".fold") ? this.fold(node) : this.choose(node);
  }

  pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.current, shown = [...this.nodes.values()].filter((other) => !other.hidden);
    const row = shown.filter((other) => other.depth === node.depth), place = row.indexOf(node);
    const moves = [node.parent, node.children.find((child) => !child.hidden), row[place - 1], row[place + 1]];
    const arrows = this.svg.dataset.sideways === "1" ? ["Left", "Right", "Up", "Down"] : ["Up", "Down", "Left", "Right"];
    const go = (other) => () => other && (this.focus(other), this.light(other));
    const action = {
      ...this.zoomKeys,
      ...Object.fromEntries(arrows.map((arrow, index) => [`Arrow${arrow}`, go(moves[index])])),
      Home: go(shown[0]),
      End: go(shown.at(-1)),
      Enter: () => this.choose(node),
      Escape: () => this.choose(null),
      " ": () => (node.children.length ? this.fold(node) : this.choose(node)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  fold(node) {
    if (!this.folded.delete(node.id)) this.folded.add(node.id);
    this.refold();
  }

  // Hides what lies under a folded fork, and crops the picture to what is left.
  refold() {
    const left = [], right = [], top = [], bottom = [], margin = 20;
    for (const node of this.nodes.values()) {
      node.hidden = Boolean(node.parent && (node.parent.hidden || this.folded.has(node.parent.id)));
      for (const part of [node.element, node.edge]) part?.classList.toggle("hidden", node.hidden);
      if (node.sign) {
        node.sign.textContent = this.folded.has(node.id) ? "+" : "−";
        node.element.setAttribute("aria-expanded", !this.folded.has(node.id));
      }
      if (node.hidden) continue;
      left.push(node.x - node.width / 2), right.push(node.x + node.width / 2);
      top.push(node.y - node.height / 2), bottom.push(node.y + node.height / 2);
    }
    const [x, y] = [Math.min(...left) - margin, Math.min(...top) - margin];
    this.view = { x, y, width: Math.max(...right) + margin - x, height: Math.max(...bottom) + margin - y };
    this.svg.setAttribute("viewBox", Object.values(this.view).join(" "));
    this.zoomed ? this.size(this.scale) : this.start();
  }

  fitting() {
    const tallest = parseFloat(getComputedStyle(this.stage).maxHeight) || Infinity;
    return Math.min((this.stage.offsetWidth - 1) / this.view.width, (tallest - 1) / this.view.height, LARGEST_FIT);
  }

  // As much of the tree as can be read, with the student's place, or else the root, in the middle.
  start() {
    this.size(Math.max(this.fitting(), READABLE));
    const nodes = [...this.nodes.values()];
    const middle = nodes.findLast((node) => !node.hidden && node.element.classList.contains("path")) ?? nodes[0];
    this.stage.scrollLeft = (middle.x - this.view.x) * this.scale - this.stage.clientWidth / 2;
    this.stage.scrollTop = (middle.y - this.view.y) * this.scale - this.stage.clientHeight / 2;
  }

  resized() {
    if (this.svg && !this.zoomed && this.stage.offsetWidth !== this.width) this.start();
    this.width = this.stage.offsetWidth;
  }

  size(scale) {
    this.scale = scale;
    this.svg.setAttribute("width", this.view.width * scale);
    this.svg.setAttribute("height", this.view.height * scale);
    this.stage.classList.toggle("wide", scale > this.fitting());
  }

  // Keeps the point under the pointer, or else the middle of the stage, where it is.
  zoom(scale, pointer) {
    const stage = this.stage.getBoundingClientRect(), before = this.svg.getBoundingClientRect();
    const [x, y] = pointer ?? [stage.x + stage.width / 2, stage.y + stage.height / 2];
    this.zoomed = true;
    this.size(Math.min(Math.max(scale, Math.min(this.fitting(), READABLE) / 2), MOST_ZOOM));
    const after = this.svg.getBoundingClientRect();
    this.stage.scrollBy(
      after.x + ((x - before.x) / before.width) * after.width - x,
      after.y + ((y - before.y) / before.height) * after.height - y,
    );
  }

  // A plain wheel scrolls the page. A pinch on a trackpad arrives as Ctrl and wheel.
  wheeled(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(this.scale * ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)), [event.clientX, event.clientY]);
  }

  drag(event) {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    this.stage.scrollBy(-event.movementX, -event.movementY);
  }

  save() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([this.data.svg], { type: "image/svg+xml" }));
    link.download = `${this.data.title}.svg`;
    link.click();
    URL.revokeObjectURL(link.href);
  }
}
