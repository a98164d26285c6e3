// Faces as points: colour by any attribute, and see the face under the pointer or the arrow keys.
// Users' text reaches the page only as text nodes.
"use strict";

const [INK, MUTED, RULE] = ["#1d2433", "#5b6475", "#e3e6ec"];
const REACH = 24; // how near, in pixels, the pointer must come to a point
const PLUS = [[-1, -3], [1, -3], [1, -1], [3, -1], [3, 1], [1, 1], [1, 3], [-1, 3], [-1, 1], [-3, 1], [-3, -1], [-1, -1]];
const OUTLINES = {
  s: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  "^": [[0, -1.2], [1.15, 0.9], [-1.15, 0.9]],
  v: [[0, 1.2], [1.15, -0.9], [-1.15, -0.9]],
  D: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  P: PLUS.map(([x, y]) => [x * 0.4, y * 0.4]),
  X: PLUS.map(([x, y]) => [(x - y) * 0.29, (x + y) * 0.29]),
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawMark(pen, [colour, shape], x, y, radius) {
  pen.beginPath();
  if (shape === "o") pen.arc(x, y, radius, 0, 2 * Math.PI);
  else for (const [dx, dy] of OUTLINES[shape]) pen.lineTo(x + dx * radius, y + dy * radius);
  pen.fillStyle = colour;
  pen.fill();
}

// Maps values onto the pixels from `start` to `end`, with round numbers for ticks.
function makeScale(values, start, end) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least || 1) * 0.05;
  const [low, span] = [least - margin, most - least + 2 * margin];
  const rough = span / Math.max(4, Math.abs(end - start) / 70);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= low + span; n++) ticks.push(n * step + 0);
  return { ticks, at: (value) => start + ((value - low) / span) * (end - start) };
}

function drawAxes(pen, view, x, y, box) {
  pen.font = "12px sans-serif";
  pen.textBaseline = "middle";
  for (const tick of y.ticks) {
    pen.fillStyle = RULE;
    pen.fillRect(box.left, Math.round(y.at(tick)), box.right - box.left, 1);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right" });
    pen.fillText(tick.toLocaleString("en"), box.left - 6, y.at(tick));
  }
  for (const tick of x.ticks) {
    pen.fillStyle = RULE;
    pen.fillRect(Math.round(x.at(tick)), box.top, 1, box.bottom - box.top);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "center" });
    pen.fillText(tick.toLocaleString("en"), x.at(tick), box.bottom + 13);
  }
  Object.assign(pen, { fillStyle: INK, textAlign: "center", font: "13px sans-serif" });
  pen.fillText(view.x, (box.left + box.right) / 2, box.bottom + 34);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(view.y, -(box.top + box.bottom) / 2, 8);
  pen.restore();
}

class Scatter {
  constructor(figure) {
    this.figure = figure;
    this.data = JSON.parse(figure.querySelector("script").textContent);
    this.axes = new Map(this.data.axes.map((axis) => [axis.name, axis.values]));
    this.face = null; // under the pointer
    this.legend = element("div", { className: "legend" });
    this.tooltip = element("div", { className: "tooltip", hidden: true, role: "status" });
    this.views = this.data.views.slice(0, this.data.freeAxes ? 1 : undefined).map((view) => this.makeView(view));
    const views = element("div", { className: "views" }, ...this.views.map((view) => view.frame));
    figure.append(this.makeControls(), views, this.legend, this.tooltip);
    this.colourBy(0);
    new ResizeObserver(() => this.draw()).observe(views);
  }

  makeControls() {
    const controls = element("div", { className: "controls" });
    const addChoice = (title, names, selected, choose) => {
      const select = element("select", { ariaLabel: title }, ...names.map((name) => element("option", {}, name)));
      select.selectedIndex = selected;
      select.onchange = () => choose(select.selectedIndex);
      controls.append(element("label", {}, title, select));
    };
    const colourings = this.data.colourings.map((colouring) => colouring.name);
    if (colourings.length > 1) addChoice("Colour by", colourings, 0, (index) => this.colourBy(index));
    const [names, view] = [[...this.axes.keys()], this.views[0]];
    for (const [title, axis] of this.data.freeAxes ? [["Across", "x"], ["Up", "y"]] : []) {
      addChoice(title, names, names.indexOf(view[axis]), (index) => {
        view[axis] = names[index];
        this.draw();
      });
    }
    return controls;
  }

  makeView({ title, x, y }) {
    const canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: `${title}. Arrow keys step through the pictures.` });
    const frame = element("div", { className: "view" }, this.data.freeAxes ? "" : element("h4", {}, title), canvas);
    const view = { x, y, canvas, frame, points: [] };
    canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
      const distances = view.points.map(([px, py]) => Math.hypot(px - offsetX, py - offsetY));
      const least = Math.min(...distances);
      this.show(view, least <= REACH ? distances.indexOf(least) : null);
    };
    canvas.onpointerleave = (event) => event.pointerType === "touch" || this.show(view, null);
    canvas.onblur = () => this.show(view, null);
    canvas.onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      const count = view.points.length;
      if (step) this.show(view, this.face === null ? 0 : (this.face + step + count) % count);
      if (step) event.preventDefault();
      if (event.key === "Escape") this.show(view, null);
    };
    return view;
  }

  colourBy(index) {
    this.colouring = this.data.colourings[index];
    this.group = null; // picked in the legend
    const { groups, marks } = this.colouring;
    const buttons = marks.map((mark, group) => {
      const swatch = element("canvas", { width: 24, height: 24 });
      drawMark(swatch.getContext("2d"), mark, 12, 12, 9);
      const button = element("button", { type: "button", ariaPressed: "false" }, swatch, groups[group]);
      button.onclick = () => {
        this.group = this.group === group ? null : group;
        buttons.forEach((each, place) => (each.ariaPressed = String(place === this.group)));
        this.draw();
      };
      return button;
    });
    const rest = groups.length - marks.length;
    const others = rest ? element("span", { className: "aside" }, `and ${rest} more in grey`) : "";
    this.legend.replaceChildren(...(groups.length > 1 ? buttons : []), others);
    this.draw();
  }

  show(view, face) {
    if (face === this.face) return;
    this.face = face;
    this.tooltip.hidden = face === null;
    this.draw();
    if (face === null) return;
    const { name, picture } = this.data.faces[face];
    const [width, height] = this.data.size;
    const facts = this.data.colourings
      .filter(({ groups }) => groups.length > 1)
      .map((colouring) => element("div", {}, `${colouring.name}: ${colouring.groups[colouring.members[face]]}`));
    this.tooltip.replaceChildren(element("img", { src: picture, alt: "", width, height }), element("strong", {}, name), ...facts);
    const [x, y] = [view.canvas.offsetLeft + view.points[face][0], view.canvas.offsetTop + view.points[face][1]];
    const { offsetWidth, offsetHeight } = this.tooltip;
    const left = x + 16 + offsetWidth < this.figure.clientWidth ? x + 16 : x - 16 - offsetWidth;
    Object.assign(this.tooltip.style, { left: `${Math.max(0, left)}px`, top: `${Math.max(0, y - offsetHeight / 2)}px` });
  }

  draw() {
    const { members, marks } = this.colouring;
    const lit = this.face === null ? this.group : members[this.face];
    const dimmed = this.face === null ? 0.12 : 0.38; // gently under the pointer, or the plot would flash
    const radius = (this.data.freeAxes ? 4.2 : 3) * (members.length < 60 ? 1.5 : 1);
    for (const view of this.views) {
      const { clientWidth: width, clientHeight: height } = view.canvas;
      Object.assign(view.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const pen = view.canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      const [left, below] = this.data.freeAxes ? [72, 46] : [0.5, 0.5];
      const box = { left, top: 0.5, right: width - (this.data.freeAxes ? 20 : 0.5), bottom: height - below };
      const [xs, ys] = [this.axes.get(view.x), this.axes.get(view.y)];
      const [x, y] = [makeScale(xs, box.left, box.right), makeScale(ys, box.bottom, box.top)];
      if (this.data.freeAxes) drawAxes(pen, view, x, y, box);
      pen.strokeStyle = "#c9ced8";
      pen.strokeRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
      view.points = xs.map((value, face) => [x.at(value), y.at(ys[face])]);
      view.points.forEach((point, face) => {
        pen.globalAlpha = lit === null || members[face] === lit ? 0.9 : dimmed;
        drawMark(pen, marks[members[face]] ?? this.data.others, ...point, radius);
      });
      if (this.face === null) continue;
      Object.assign(pen, { globalAlpha: 1, strokeStyle: INK, lineWidth: 2 });
      pen.beginPath();
      pen.arc(...view.points[this.face], radius + 4, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}

document.querySelectorAll(".scatter").forEach((figure) => new Scatter(figure));
