const { frames, styles, pool } = JSON.parse(document.querySelector("[type='application/json']").textContent)
const GRID = 2000, MARGINS = { left: 58, right: 14, top: 6, bottom: 38 }

function tag(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name)
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value)
  element.textContent = text
  return element
}

function marks(layer, width, height) {
  const points = layer.x.map((x, i) => (x == null || layer.y[i] == null ? null : [(x / GRID) * width, (1 - layer.y[i] / GRID) * height]))
  const colour = `var(--${layer.tone})`
  if (layer.kind === "dots") {
    const group = tag("g", { color: colour, fill: colour, opacity: layer.fill_alpha })
    const mark = ([x, y]) => `<g transform="translate(${x} ${y}) scale(${layer.size / 7}) translate(-8 -6)">${SHAPES[layer.marker] ?? SHAPES.circle}</g>`
    group.innerHTML = points.filter(Boolean).map(mark).join("")
    return group
  }
  const d = points.map((point, i) => (point ? (points[i - 1] ? "L" : "M") + point : "")).join("")
  if (layer.kind !== "line") return tag("path", { d, fill: colour, opacity: layer.fill_alpha })
  return tag("path", { d, fill: "none", stroke: colour, opacity: layer.line_alpha, "stroke-width": layer.line_width, "stroke-dasharray": DASHES[layer.line_dash] })
}

function drawPlot(card, [axes, ...layers]) {
  const { left, right, top, bottom } = MARGINS
  const width = card.plot.clientWidth - left - right, height = card.plot.clientHeight - top - bottom
  const svg = tag("svg", { width: "100%", height: "100%", "font-size": 10.5, fill: "var(--muted)", "text-anchor": "middle" })
  const [[across, xs], [up, ys]] = pool[axes], stroke = "var(--grid)"
  for (const [place, name] of xs) {
    const x = left + (place / GRID) * width
    svg.append(tag("path", { d: `M${x} ${top}v${height}`, stroke }), tag("text", { x, y: top + height + 15 }, name))
  }
  for (const [place, name] of ys) {
    const y = top + (1 - place / GRID) * height
    svg.append(tag("path", { d: `M${left} ${y}h${width}`, stroke }), tag("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, name))
  }
  const inside = tag("svg", { x: left, y: top, width, height })
  inside.append(...layers.map((layer) => marks(pool[layer], width, height)))
  svg.append(inside, tag("text", { x: left + width / 2, y: top + height + 32 }, across), tag("text", { transform: `translate(16 ${top + height / 2}) rotate(-90)` }, up))
  card.plot.replaceChildren(svg)
  card.fit({ left, top, width, height })
}

document.body.insertAdjacentHTML(
  "beforeend",
  `<div class="deck"><div class="controls"><button>Play</button><output></output><input type="range" aria-label="Timeline" min="0" max="${frames.length - 1}" value="0" autofocus></div><div class="lines"></div></div><main></main>`,
)
const [play, readout, scrubber, lines, main] = document.querySelectorAll("button, output, input, .lines, main")
const cards = frames[0].cards.map(() => {
  const card = makeCard(), host = main.appendChild(document.createElement("div"))
  host.attachShadow({ mode: "open" }).append(Object.assign(document.createElement("style"), { textContent: styles }), card.element)
  return card
})

function show() {
  const frame = frames[scrubber.value]
  readout.value = `Round ${frame.round.toLocaleString("en")} of ${frames.at(-1).round.toLocaleString("en")}`
  children(lines, frame.lines.length + 1, "<div><b></b><span></span></div>").forEach(({ children: [chip, words] }, i) => {
    const [name, tone, sentence] = frame.lines[i - 1] ?? ["", "ink", frame.row]
    chip.style.color = `var(--${tone})`
    chip.hidden = !name
    write(chip, name)
    write(words, sentence)
  })
  frame.cards.forEach(([words, plot], i) => {
    cards[i].draw(words)
    if (plot) drawPlot(cards[i], plot)
  })
}

let timer = null
play.onclick = () => {
  timer = timer ? clearInterval(timer) : setInterval(advance, 100)
  play.textContent = timer ? "Pause" : "Play"
  if (timer && scrubber.value === scrubber.max) scrubber.value = 0
}
function advance() {
  scrubber.stepUp()
  show()
  if (scrubber.value === scrubber.max) play.click()
}
scrubber.oninput = onresize = show
show()
