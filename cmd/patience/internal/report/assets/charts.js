// Lets the reader save each chart, and read a curve's values. It is joined to viewer.js, whose helpers it uses.

const SVG = document.querySelector("svg")?.namespaceURI;
const LENGTHS = ["x", "y", "width", "height", "rx", "x1", "y1", "x2", "y2", "cx", "cy", "r"];
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity"];

const rowsOf = figure => JSON.parse(figure.querySelector("script").textContent);
const tenths = number => Math.round(10 * number) / 10;

// toCSV puts an apostrophe before text that a spreadsheet would run as a formula.
function toCSV(rows) {
  const guarded = text => /^[' ]*[=+\-@]/.test(text) ? "'" + text : text;
  const quoted = text => /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const text = rows.map(row => row.map(cell => typeof cell === "string" ? quoted(guarded(cell)) : cell).join(",") + "\n").join("");
  return /[^\0-\x7f]/.test(text) ? "\ufeff" + text : text; // without the mark, Excel garbles accents
}

function svgElement(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// plainShape copies a shape in pixels and plain colours, which every program reads.
function plainShape(shape, origin) {
  const matrix = shape.getScreenCTM(), style = getComputedStyle(shape);
  const attributes = Object.fromEntries(PAINT.map(name => [name, style.getPropertyValue(name).replaceAll("px", "")]));
  const [left, top] = [matrix.e - origin.x, matrix.f - origin.y];
  if (shape.points) {
    attributes.points = [...shape.points].map(({ x, y }) => `${tenths(left + matrix.a * x)},${tenths(top + matrix.d * y)}`).join(" ");
  } else {
    attributes.transform = `matrix(${matrix.a} 0 0 ${matrix.d} ${tenths(left)} ${tenths(top)})`;
    for (const name of LENGTHS.filter(name => name in shape)) attributes[name] = Number(shape[name].baseVal.value.toFixed(3));
  }
  return svgElement(shape.tagName, attributes);
}

// plainText copies a text node, a line at a time, to where the browser has set it.
function plainText(node, origin) {
  const { color, fill, fontSize, fontWeight } = getComputedStyle(node.parentElement), range = new Range(), lines = [];
  const style = { fill: node.parentElement instanceof SVGElement ? fill : color, "font-size": parseFloat(fontSize), "font-weight": fontWeight };
  for (const { 0: character, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const box = range.getBoundingClientRect(), y = tenths(box.top + 0.8 * box.height - origin.y);
    if (box.height === 0) continue;
    if (character.trim() && Math.abs(y - (lines.at(-1)?.getAttribute("y") ?? -99)) > 6) lines.push(svgElement("text", { x: tenths(box.left - origin.x), y, ...style }));
    lines.at(-1)?.append(character);
  }
  return lines;
}

// toSVG lays a copy of the figure out for paper, under its heading, and traces that.
function toSVG(figure, title) {
  const about = figure.closest("article").querySelector(":scope > .about")?.textContent;
  const paper = make("div", "paper", make("h3", "", title), figure.cloneNode(true), make("p", "about", about ?? ""));
  paper.querySelectorAll(".save, .readout, .picked").forEach(element => element.remove());
  const box = document.body.appendChild(paper).getBoundingClientRect(), [width, height] = [box.width, box.height].map(Math.ceil);
  const svg = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": getComputedStyle(paper).fontFamily });
  svg.append(svgElement("rect", { width, height, fill: "white" }));
  for (const shape of paper.querySelectorAll("rect, line, circle, polyline, polygon")) svg.append(plainShape(shape, box));
  for (const texts = document.createTreeWalker(paper, NodeFilter.SHOW_TEXT); texts.nextNode();) {
    if (!texts.currentNode.parentElement.matches("script, title")) svg.append(...plainText(texts.currentNode, box));
  }
  paper.remove();
  return new XMLSerializer().serializeToString(svg);
}

function offerToSave(figure) {
  const title = [figure.closest("[data-title]").dataset.title, figure.closest("article").querySelector("h3")?.textContent].filter(Boolean).join(": ");
  const words = `${title} ${figure.querySelector("figcaption").textContent}`.toLowerCase().match(/[\p{L}\d]+/gu);
  const button = (type, write) => Object.assign(make("button", "", type.toUpperCase()), {
    title: `Save as ${type.toUpperCase()}`,
    onclick: () => Object.assign(make("a"), { download: `${words.join("-").slice(0, 60)}.${type}`, href: URL.createObjectURL(new Blob([write()])) }).click(),
  });
  figure.prepend(make("div", "save", button("svg", () => toSVG(figure, title)), button("csv", () => toCSV(rowsOf(figure)))));
}

// showValues names the point nearest the pointer, and any that it covers. The lines' points are in the order of the data's rows.
function showValues(plot, event) {
  const [header, ...rows] = rowsOf(plot.closest("figure")), box = plot.getBoundingClientRect();
  const points = [...plot.querySelectorAll(".line polyline")].flatMap(line => [...line.points]).map(({ x, y }, i) => (
    { row: rows[i], x, y, left: box.left + box.width * x / 1000, top: box.top + box.height * y / 1000 }));
  const distance = (point, left, top) => Math.hypot(point.left - left, point.top - top);
  const [nearest] = points.sort((a, b) => distance(a, event.clientX, event.clientY) - distance(b, event.clientX, event.clientY));
  const format = value => header[2] === "win_rate" ? (100 * value).toFixed(1) + "%" : Number(value.toPrecision(4));
  const texts = points.filter(point => distance(point, nearest.left, nearest.top) < 6).slice(0, 6)
    .map(({ row: [name, steps, value] }) => `${name}: ${format(value)} after ${steps.toLocaleString("en")} steps`);
  hideValues();
  plot.querySelector("svg").append(svgElement("circle", { class: "picked", cx: nearest.x / 10 + "%", cy: nearest.y / 10 + "%", r: 6 }));
  plot.append(make("output", nearest.y < 500 ? "readout low" : "readout", texts.join("\n")));
}

function hideValues() {
  document.querySelectorAll(".readout, .picked").forEach(element => element.remove());
}

document.querySelectorAll("figure").forEach(offerToSave);
for (const plot of document.querySelectorAll(".plot")) {
  plot.onpointerdown = plot.onpointermove = event => showValues(plot, event);
  plot.onpointerleave = event => event.pointerType === "mouse" && hideValues();
}
