const AXIS_ROOM = [43, 58]  // below and to the left, in pixels

/** Bokeh lays a plot out again, and moves its frame, whenever new tick labels differ in size by a pixel. */
function steady(axis) {
  if (axis.steadied) return
  const measure = (axis.steadied = axis.get_size.bind(axis))
  axis.get_size = () => {
    const { width, height } = measure()
    return { width, height: height && Math.max(height, AXIS_ROOM[axis.dimension]) }
  }
}

export function render({ model, view }) {
  const card = makeCard()
  const formats = ["SVG", "PDF", "PNG", "CSV"].map((name) => `<button aria-label="Save as ${name}">${name}</button>`)
  card.element.firstElementChild.insertAdjacentHTML("afterend", `<div class="save"><span class="muted">Save</span>${formats.join("")}</div>`)
  const save = card.element.querySelector(".save")
  save.onclick = ({ target }) => target.matches("button") && (model.send_msg({ save: target.textContent.toLowerCase() }), target.blur())
  card.element.onclick = ({ target }) => {
    const pick = target.closest(".pickable")?.pick
    if (pick) model.send_msg({ pick })
  }

  function fit() {
    const plot = view.get_child_view(model.plot)
    plot?.axis_views?.forEach(steady)
    if (plot?.frame?.bbox) card.fit(plot.frame.bbox)
  }
  if (model.plot) {
    card.plot.append(model.get_child("plot"))
    for (const size of ["inner_width", "inner_height"]) view.connect(model.plot.properties[size].change, fit)
    model.on("after_layout", fit)
  }

  function draw() {
    const words = JSON.parse(model.words)
    save.hidden = Boolean(words.note)
    card.element.style.colorScheme = words.dark ? "dark" : "light"
    card.draw(words)
    // A canvas takes its colours from the page, which must first have the card.
    if (words.pictures.length) requestAnimationFrame(() => model.words === drawn && card.draw(words))
    const drawn = model.words
  }
  model.on("words", draw)
  model.on("msg:custom", download)
  draw()
  return card.element
}
