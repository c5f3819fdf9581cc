const DASHES = { solid: "", dashed: "5 3", dotted: "1.5 3", dashdot: "5 2 1.5 2" }
const SHAPES = {
  circle: '<circle cx="8" cy="6" r="3.5"/>',
  triangle: '<path d="M8 1.5l4.5 8h-9z"/>',
  square: '<path d="M4.5 2.5h7v7h-7z"/>',
  diamond: '<path d="M8 1l3.5 5L8 11 4.5 6z"/>',
  inverted_triangle: '<path d="M8 10.5l4.5-8h-9z"/>',
  hex: '<path d="M6 2.5h4l2 3.5-2 3.5H6L4 6z"/>',
  star: '<path d="M8 1l1.2 3.5h3.6L9.9 6.7l1.1 3.5-3-2.1-3 2.1 1.1-3.5-2.9-2.2h3.6z"/>',
  plus: '<path d="M6.7 2h2.6v2.7H12v2.6H9.3V10H6.7V7.3H4V4.7h2.7z"/>',
  band: '<rect x="2" y="1" width="12" height="10" rx="2" opacity="0.65"/>',
  ring: '<circle cx="8" cy="6" r="4" fill="none" stroke="currentColor" stroke-width="1.8"/>',
  box: '<path d="M2.5 2h11v8h-11z" fill="none" stroke="currentColor" stroke-width="1.5"/>',
  x: '<path d="M5 3l6 6m0-6l-6 6" stroke="currentColor" stroke-width="1.6"/>',
  tick: '<path d="M8 0v12" stroke="currentColor" stroke-width="1.5"/>',
}

const swatch = (shape) =>
  SHAPES[shape] ?? `<path d="M0 6h16" stroke="currentColor" stroke-width="2" stroke-dasharray="${DASHES[shape]}"/>`

function write(element, text) {
  if (element.textContent !== text) element.textContent = text
}

/** Give `parent` `count` children made from `markup`, reusing those it has. Markup is never data. */
function children(parent, count, markup) {
  if (parent.markup !== markup) parent.replaceChildren()
  parent.markup = markup
  while (parent.children.length > count) parent.lastChild.remove()
  while (parent.children.length < count) parent.insertAdjacentHTML("beforeend", markup)
  return [...parent.children]
}

function drawKeys(parent, keys) {
  const labels = keys.map(([label]) => label).join()
  if (parent.labels !== labels) parent.style.minHeight = ""
  parent.labels = labels
  const markup = '<span class="key"><svg fill="currentColor"></svg><span class="muted"></span><b></b></span>'
  children(parent, keys.length, markup).forEach((key, i) => {
    const [label, value, tone, shape] = keys[i]
    const [mark, name, amount] = key.children
    if (key.look !== tone + shape) {
      key.look = tone + shape
      mark.style.cssText = tone ? `color: var(--${tone})` : "display: none"
      mark.innerHTML = swatch(shape)
    }
    key.dataset.key = label
    write(name, label)
    write(amount, value)
  })
}

function stretch(element, from, to) {
  element.style.left = `${Math.min(from, to)}%`
  element.style.width = `${Math.abs(to - from)}%`
}

function drawTable(parent, { headings, rows, lead, foot, width }) {
  const [leadLine, grid, footLine] = parent.children
  write(leadLine, lead)
  write(footLine, foot)
  const bars = Boolean(rows[0]?.bar)
  const cells = rows[0]?.cells.length ?? 0
  const headed = headings.length > 0 && rows.length > 0
  grid.classList.toggle("headed", headed)
  grid.style.gridTemplateColumns = bars ? `min(${width}ch, ${width > 30 ? 50 : cells > 2 ? 33 : 38}%) minmax(0, 1fr) repeat(${cells}, minmax(50px, max-content))` : `minmax(0, 1fr) repeat(${cells}, auto)`
  grid.classList.toggle("plain", !bars)
  const track = '<div class="track"><i class="zone"></i><i class="bar"></i><i class="tick"></i></div>'
  const label = '<div class="label"><span class="clip"></span><span class="mark"></span></div>'
  const markup = `<div class="row">${label}${bars ? track : ""}${'<div class="cell"></div>'.repeat(cells)}</div>`
  const [head, body] = grid.children
  children(head, headed ? headings.length : 0, '<div class="heading"></div>').forEach((heading, i) => {
    heading.classList.toggle("cell", i > Number(bars))
    write(heading, headings[i])
  })
  children(body, rows.length, markup).forEach((element, i) => {
    const row = rows[i]
    const [name, mark] = element.firstChild.children
    element.pick = row.pick
    element.classList.toggle("pickable", Boolean(row.pick))
    element.classList.toggle("chosen", row.chosen)
    write(name, (name.title = row.label))
    write(mark, row.mark)
    element.querySelectorAll(".cell").forEach((cell, j) => write(cell, row.cells[j]))
    if (!bars) return
    const [start, end, zoneStart, zoneEnd] = row.bar
    const [zone, bar, tick] = element.children[1].children
    stretch(zone, zoneStart, zoneEnd)
    stretch(bar, start, end)
    bar.style.background = `var(--${row.tone})`
    tick.style.left = `${start}%`
  })
}

function drawPassage(parent, pieces) {
  children(parent, pieces.length, "<span></span>").forEach((span, i) => {
    const [piece, share] = pieces[i]
    write(span, piece)
    span.style.background = share ? `color-mix(in srgb, var(--${share > 0 ? "class0" : "mistake"}) ${55 * Math.abs(share)}%, transparent)` : ""
    span.className = share < 0 ? "against" : ""
  })
}

function drawPictures(parent, pictures) {
  const markup = '<figure><div><canvas></canvas></div><figcaption class="muted"></figcaption></figure>'
  children(parent, pictures.length, markup).forEach((figure, i) => {
    const [caption, lines, ...tones] = pictures[i], canvas = figure.querySelector("canvas")
    const colours = tones.map((tone) => ((canvas.style.color = `var(--${tone})`), getComputedStyle(canvas).color))
    canvas.width = canvas.height = lines.length
    const context = canvas.getContext("2d")
    lines.forEach((line, y) =>
      line.forEach((share, x) => {
        if (!share) return
        context.fillStyle = colours[Number(share < 0)]
        context.globalAlpha = Math.abs(share) / 100
        context.fillRect(x, y, 1, 1)
      }),
    )
    write(figure.lastChild, caption)
  })
}

function drawSteps(parent, steps) {
  children(parent, steps.length, '<div class="step"><b></b><span></span></div>').forEach((step, i) => {
    const [heading, lines, current] = steps[i]
    step.classList.toggle("current", current)
    step.classList.toggle("muted", !lines.length)
    write(step.firstChild, heading)
    write(step.lastChild, lines.join("\n"))
  })
}

/** A card that draws any frame's words. Its owner fills `plot`, and tells `fit` where the axes lie. */
function makeCard() {
  const element = document.createElement("section")
  element.innerHTML = `
    <header><h2></h2><span class="subject muted clip"></span></header>
    <div class="hint muted clip"></div>
    <div class="keys"></div>
    <div class="body">
      <div class="plot"></div>
      <div class="over"><div class="curtain"></div><div class="place"><div class="ring"></div></div></div>
      <div class="table">
        <div class="lead"></div>
        <div class="rows"><div class="part"></div><div class="part"></div></div>
        <div class="foot muted"></div>
      </div>
      <div class="passage"></div><div class="pictures"></div><div class="steps"></div>
      <div class="note muted"></div>
    </div>`
  const [title, subject, hint, keys, plot, over, curtain, place, ring, table, passage, pictures, steps, note] = element.querySelectorAll(
    "h2, .subject, .hint, .keys, .plot, .over, .curtain, .place, .ring, .table, .passage, .pictures, .steps, .note",
  )

  // The legend keeps the greatest height it has had, so that changing values do not shake the plot.
  new ResizeObserver(() => (keys.style.minHeight = `${keys.offsetHeight}px`)).observe(keys)

  function fit({ left, top, width, height }) {
    over.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`
  }

  function draw(words) {
    element.ariaLabel = words.title
    write(title, words.title)
    write(subject, words.subject)
    write(hint, (hint.title = words.hint))
    write(note, words.note)
    drawKeys(keys, words.keys)
    note.hidden = !words.note
    table.hidden = !words.table
    plot.style.visibility = words.plotted ? "" : "hidden"
    const [x, y, tone, size] = words.ring ?? [-1]
    curtain.hidden = words.curtain == null || words.curtain > 1
    curtain.style.transform = `translateX(${100 * Math.max(words.curtain, 0)}%)`
    place.hidden = !(x >= 0 && x <= 1 && y >= 0 && y <= 1)
    place.style.transform = `translate(${100 * x}%, ${-100 * y}%)`
    ring.style.cssText = `color: var(--${tone}); width: ${size}px`
    if (words.table) drawTable(table, words.table)
    for (const [parent, items, drawItems] of [[passage, words.passage, drawPassage], [pictures, words.pictures, drawPictures], [steps, words.steps, drawSteps]]) {
      parent.hidden = !items.length
      drawItems(parent, items)
    }
  }
  return { element, plot, fit, draw }
}
