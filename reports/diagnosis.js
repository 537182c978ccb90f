// What the page draws of a case: heat maps, and the layers of a conversion. Names only ever become text nodes.

function draw(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A figure that is absent has no value, and one that is null no bound.
const figure = x => x === undefined ? "" : x === null ? "∞" : String(Number(x.toPrecision(3)));
const percent = x => x === undefined ? "" : `${figure(100 * x)}%`;
const label = (x, y, anchor, text, more = {}) => draw("text", {x, y, "text-anchor": anchor, ...more}, text);

// The text, with each list of per-channel scales behind a button.
function folded(text) {
  return text.split(/(\{(?:[-+.\deE:]+, ?){3,}[-+.\deE:]*(?:\}|$))/m).map((part, i) => {
    if (i % 2 === 0) return part;
    const scales = part.slice(1).split(",").map(parseFloat).filter(Number.isFinite);
    const ends = [Math.min, Math.max].map(end => figure(scales.reduce((a, b) => end(a, b))));
    const short = `{${part.endsWith("}") ? scales.length + " " : ""}scales, ${ends[0]} to ${ends[1]}}`;
    const button = make("button", {className: "fold", ariaExpanded: false}, short);
    button.onclick = () => {
      button.ariaExpanded = button.ariaExpanded !== "true";
      button.textContent = button.ariaExpanded === "true" ? part : short;
    };
    return button;
  });
}

const heatColour = share => `hsl(${50 - 55 * share} 90% ${68 - 28 * share}%)`;

// The grid's rows run through all axes but the last. An error without a distance is null, and the hottest.
function heatMap(mismatch, unit = 1, unitName = "") {
  const {heat, shape = []} = mismatch;
  const columns = shape.at(-1) ?? heat[0].length;
  const rows = shape.length > 0 ? mismatch.total / columns : heat.length;
  const across = Math.min(36, Math.floor(624 / heat[0].length));
  const down = Math.min(26, Math.floor(216 / heat.length));
  const [left, top, width, height] = [104, 8, across * heat[0].length, down * heat.length];
  const largest = Math.max(...heat.flat());
  const firstOf = (cell, cells, count) => Math.ceil(cell * count / cells);
  const rowIndex = row => `[${shape.slice(0, -1).reduceRight(
      ([rest, index], extent) => [Math.floor(rest / extent), [rest % extent, ...index]], [row, []])[1].join(", ")}]`;
  const whole = {width: left + Math.max(width, 150) + 190, height: top + Math.max(height + 44, 124)};
  const svg = draw("svg", {...whole, viewBox: `0 0 ${whole.width} ${whole.height}`, role: "img", "aria-label": "Heat map of the errors"});
  heat.forEach((cells, y) => cells.forEach((error, x) => {
    const place = `from ${shape.length > 1 ? rowIndex(firstOf(y, heat.length, rows)) + ", " : ""}${firstOf(x, cells.length, columns)}`;
    const fill = error === 0 ? "var(--soft)" : heatColour(error === null ? 1 : error / largest);
    svg.append(draw("rect", {x: left + x * across, y: top + y * down, width: across - 1, height: down - 1, fill, class: "cell"},
                    draw("title", {}, `${place}: ${error === 0 ? "matches" : figure(error && error / unit) + unitName}`)));
  }));
  for (let x = 0; x < heat[0].length; x += Math.ceil(36 / across)) {
    svg.append(label(left + (x + .5) * across, top + height + 14, "middle", firstOf(x, heat[0].length, columns)));
  }
  for (let y = 0; y < heat.length && shape.length > 1; y += Math.ceil(24 / down)) {
    svg.append(label(left - 6, top + (y + .5) * down + 3, "end", rowIndex(firstOf(y, heat.length, rows))));
  }
  svg.append(label(left, top + height + 34, "start", shape.length > 0 ? `axis ${shape.length - 1} of ${shape.join("×")}` : "last axis"));
  if (shape.length > 1) {
    svg.append(label(0, 0, "middle", shape.length > 2 ? `axes 0 to ${shape.length - 2}` : "axis 0",
                     {transform: `translate(12 ${top + Math.max(height / 2, shape.length > 2 ? 36 : 16)}) rotate(-90)`}));
  }
  const key = left + Math.max(width, 150) + 28;
  for (let i = 0; i < 8; ++i) svg.append(draw("rect", {x: key, y: top + 20 + 9 * i, width: 14, height: 9, fill: heatColour(1 - i / 7)}));
  svg.append(label(key, top + 10, "start", "largest error in a cell"),
             label(key + 20, top + 29, "start", largest > 0 ? figure(largest / unit) + unitName : "no distance"),
             label(key + 20, top + 92, "start", "near 0"),
             draw("rect", {x: key, y: top + 100, width: 14, height: 12, fill: "var(--soft)", class: "cell"}),
             label(key + 20, top + 110, "start", "matches"));
  const {index, got, want} = mismatch.worst;
  return make("div", {}, make("div", {}, `${mismatch.differing} of ${mismatch.total} elements differ. ` +
                                         `The worst, at [${index.join(", ")}], is ${got} and should be ${want}.`), svg);
}

const layerName = layer => layer.op ? `${layer.op} ${layer.name ?? (layer.line ? `(line ${layer.line})` : "")}` : `input ${layer.name}`;

// Two panels over one axis of layers: the part of its room that each takes, and the SQNR.
function layerPlot({layers, fault}) {
  const [left, width, panel, gap, top] = [56, 1000, 130, 40, 26];
  const pitch = Math.min(48, width / layers.length);
  const right = left + Math.max(pitch * layers.length, 520);
  const centre = i => left + (i + .5) * pitch;
  const bottom = top + 2 * panel + gap;
  const svg = draw("svg", {width: right + 20, viewBox: `0 0 ${right + 20} ${bottom + 36}`, role: "img", "aria-label": "Error by layer"});
  const rule = (y, text, kind = "grid") => svg.append(draw("line", {x1: left, x2: right, y1: y, y2: y, class: kind}), label(left - 6, y + 4, "end", text));

  const most = Math.min(6, Math.max(1, ...layers.map(layer => Math.ceil(Math.log10(layer.room_used === null ? 1e6 : layer.room_used || 1)))));
  const shareY = share => top + panel * (most - Math.max(-2, Math.min(most, Math.log10(share ?? Infinity)))) / (most + 2);
  for (let power = -2; power <= most; ++power) rule(shareY(10 ** power), `${figure(10 ** power)}×`, power === 0 ? "limit" : "grid");
  svg.append(label(left, top - 12, "start", "Error alone, as a multiple of what the layer's own rounding explains", {class: "heading"}));

  const decibels = layers.flatMap(layer => [layer.sqnr, layer.total_sqnr]).filter(Number.isFinite);
  const low = Math.floor(Math.min(0, ...decibels) / 20) * 20;
  const high = Math.ceil(Math.max(20, ...decibels) / 20) * 20;
  const sqnrY = sqnr => bottom - panel * ((sqnr ?? high) - low) / (high - low);
  for (let at = low; at <= high; at += high - low > 120 ? 40 : 20) rule(sqnrY(at), `${at} dB`);
  svg.append(label(left, bottom - panel - 12, "start", "SQNR:  ● alone, unless exact   ― with all layers before it", {class: "heading"}));
  const totals = layers.flatMap((layer, i) => layer.total_sqnr === undefined ? [] : [`${centre(i)},${sqnrY(layer.total_sqnr)}`]);
  svg.append(draw("polyline", {points: totals.join(" "), class: "total"}));

  layers.forEach((layer, i) => {
    const marks = draw("g", {class: `layer ${layer.status}`}, draw("title", {}, `${i}: ${layerName(layer)}\n${layer.status}`),
                       draw("rect", {x: centre(i) - pitch / 2, y: top, width: pitch, height: bottom - top, class: i === fault?.layer ? "band guilty" : "band"}));
    if (layer.room_used !== undefined) {
      const y = Math.min(shareY(layer.room_used), top + panel - 1);
      marks.append(draw("rect", {x: centre(i) - pitch * .35, y, width: pitch * .7, height: top + panel - y}));
    }
    if (Number.isFinite(layer.sqnr)) marks.append(draw("circle", {cx: centre(i), cy: sqnrY(layer.sqnr), r: Math.min(3.5, pitch / 2.5)}));
    svg.append(marks);
    if (i % Math.ceil(34 / pitch) === 0) svg.append(label(centre(i), bottom + 15, "middle", i));
  });
  svg.append(label(left, bottom + 32, "start", "layer"));
  return svg;
}

function layerTable({layers, fault}) {
  const titles = ["layer", "status", "op", "error", "in steps", "of its room", "SQNR dB", "so far", "saturated", "BEFORE's op", "name"];
  const table = make("table", {}, make("tr", {}, ...titles.map(title => make("th", {}, title))));
  layers.forEach((layer, i) => {
    const steps = layer.step && layer.error !== undefined ? figure(layer.error / layer.step) : "";
    const cells = [i, layer.status, layer.op ?? "input", figure(layer.error), steps, layer.room_used === null ? "∞" : percent(layer.room_used),
                   figure(layer.sqnr), figure(layer.total_sqnr), percent(layer.saturation), layer.counterpart ?? "", layer.name ?? ""];
    table.append(make("tr", {className: layer.status + (i === fault?.layer ? " guilty" : "")}, ...cells.map(cell => make("td", {}, cell))));
  });
  return make("details", {className: "layers", open: layers.length <= 20},
              make("summary", {}, `The figures of ${layers.length} layers`), make("div", {}, table));
}

function addConversion(c, section) {
  const {layers, results, fault, samples} = c.conversion;
  const guilty = layers[fault?.layer];
  if (guilty) {
    const types = fault.types ?? [];
    const lines = types.map((type, i) => `${i + 1 < types.length ? `operand ${i}` : "result   "}  ${type}`);
    section(c.status === "fail" ? "The layer at fault" : "The layer in doubt", make("div", {className: `card ${guilty.status}`},
        make("div", {}, make("b", {}, `Layer ${fault.layer}: ${guilty.op ?? "input"}`), make("span", {className: "cause"}, fault.cause.replaceAll("_", " "))),
        make("code", {}, guilty.name ?? (guilty.line ? `line ${guilty.line}` : "")), make("pre", {}, ...folded(lines.join("\n")))));
  }
  if (layers.some(layer => layer.sqnr !== undefined)) {
    section(`Error by layer, on ${samples > 0 ? `${samples} samples` : "generated inputs"}`, layerPlot(c.conversion));
  }
  if (fault?.mismatch) {
    section(`Where layer ${fault.layer} is wrong, on BEFORE's inputs`, heatMap(fault.mismatch, guilty.step, guilty.step ? " steps" : ""));
  }
  if (results.length === 0) return;
  const lines = results.map(({sqnr, top1}, i) => `result ${i}: SQNR ${figure(sqnr)} dB` + (top1 === undefined ? "" : `, top-1 agreement ${percent(top1)}`));
  section("From the inputs to the results", make("div", {}, make("pre", {}, lines.join("\n")), layerTable(c.conversion)));
}
