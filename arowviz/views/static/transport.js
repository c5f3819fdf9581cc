const ICONS = {
  start: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M10.5 2.5L12 4 8 8l4 4-1.5 1.5L5 8z",
  play: "M4 2l10 6-10 6z",
  pause: "M3.5 2h3v12h-3zM9.5 2h3v12h-3z",
  forward: "M5.5 2.5L4 4l4 4-4 4 1.5 1.5L11 8z",
  end: "M12 2h2v12h-2zM2 2v12l9-6z",
}
const STRIP_TONES = { updates: "term2", mistakes: "mistake", "flipped labels": "ink" }
const IN_FLIGHT = 2 // one frame is drawn while the next is computed
const SHARED_LAG = 120, BUSY_LAG = 300, LONGEST_REST = 1500 // ms
const LOST_AFTER = 3000 // ms
const WHOLE_RUN_SECONDS = 2

const icon = (name) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`
const button = (name, label, key) => `<button aria-label="${label}" title="${label} (${key})">${icon(name)}</button>`
const whole = (number) => Math.round(number).toLocaleString("en")

function write(element, text) {
  if (element.textContent !== text) element.textContent = text
}

/** Bars that rise from the bottom, except flipped labels, which hang from the top. */
function stripPath(name, shares, span) {
  const [base, reach] = name === "flipped labels" ? [0, 0.45] : [1, -0.85]
  const steps = shares.map((share, i) => `V${base + reach * share}H${(span * (i + 1)) / shares.length}`)
  const opacity = name === "updates" ? 0.4 : 0.85
  return `<path d="M0 ${base}${steps.join("")}V${base}z" fill="var(--${STRIP_TONES[name]})" opacity="${opacity}"/>`
}

export function render({ model }) {
  const root = document.createElement("div")
  root.className = "deck"
  root.tabIndex = -1
  root.innerHTML = `
    <div class="controls">
      ${button("start", "Go to start", "Home")}${button("back", "Step back", "←")}
      <button class="play" title="Play or pause (Space)"></button>
      ${button("forward", "Step forward", "→")}${button("end", "Go to end", "End")}
      <span class="readout"></span><span class="row muted clip"></span>
      <button class="unzoom" title="Show all the rounds so far (Escape)" hidden></button>
      <label class="muted">Speed <input type="range" aria-label="Speed" min="0" max="1" step="0.01"><span class="rate"></span></label>
    </div>
    <div class="strip">
      <div class="timeline" role="slider" aria-label="Timeline" aria-valuemin="0" tabindex="0">
        <svg viewBox="0 0 1 1" preserveAspectRatio="none"></svg><div class="future"></div><div class="needle"></div>
      </div>
      <div class="legend muted"></div>
    </div>
    <div class="under">
      <div class="lines"></div>
      <div class="breakpoint">
        <div>
          <span class="muted">Find</span><button aria-label="Previous match" title="Go to the previous one">${icon("back")}</button>
          <select aria-label="Breakpoint"></select>
          <button aria-label="Next match" title="Go to the next one">${icon("forward")}</button>
          <label class="muted" title="Pause playback at the next one"><input type="checkbox">Pause there</label>
        </div>
        <div>
          <input aria-label="Name" maxlength="1000"><select aria-label="Column"></select>
          <input aria-label="Threshold" type="number" step="any" value="0"><span class="problem clip" role="status"></span>
        </div>
      </div>
    </div>`
  const [start, back, play, forward, end, unzoom] = root.querySelectorAll("button")
  const [readout, row, speed, rate, timeline, strips, future, needle, legend, lines] = root.querySelectorAll(
    ".readout, .row, [type=range], .rate, .timeline, .timeline svg, .future, .needle, .legend, .lines",
  )

  const [previous, kind, next, until, name, column, threshold, problem] = root.querySelectorAll(".breakpoint :is(button, select, input, .problem)")

  let state, sent = model.answered, sentAt = 0, wanted = null, animation = null, restUntil = 0, lag = 0
  const asked = new Map()
  const fastest = () => Math.max(100, state.total / WHOLE_RUN_SECONDS)

  function send(action, value = null) {
    sent = Math.max(sent, model.answered) + 1
    sentAt = performance.now()
    if (action === "frame") asked.set(sent, sentAt)
    model.send_msg({ action, value, number: sent })
  }

  /** A server that is slow to answer is busy with other pages, so leave it room for their clicks. */
  function noteAnswer() {
    if (asked.has(model.answered)) {
      lag = performance.now() - asked.get(model.answered)
      if (lag > BUSY_LAG) restUntil = performance.now() + Math.min(2 * lag, LONGEST_REST)
    }
    for (const number of asked.keys()) if (number <= model.answered) asked.delete(number)
  }
  model.on("answered", noteAnswer)

  /** Frames and drags wait for the page to catch up. Only the latest drag matters. */
  function pump() {
    const waited = performance.now() - sentAt
    if (sent - model.answered < (lag > SHARED_LAG ? 1 : IN_FLIGHT) || waited > LOST_AFTER) {
      if (wanted) send(...wanted)
      else if (state.playing && performance.now() > restUntil && waited > 250 / (state.slow ? 1 : state.speed)) send("frame")
      wanted = null
    }
    animation = wanted || state.playing ? requestAnimationFrame(pump) : null
  }

  function soon(...request) {
    wanted = request
    animation ??= requestAnimationFrame(pump)
  }

  function drawLines({ lines: sentences = [], focus }) {
    while (lines.children.length > sentences.length) lines.lastChild.remove()
    while (lines.children.length < sentences.length) {
      const index = lines.children.length
      lines.insertAdjacentHTML("beforeend", `<div class="line"><button title="Show this learner in the views"></button><span class="outcome"></span><span class="words clip"></span></div>`)
      lines.lastChild.firstChild.onclick = () => send("focus", index)
    }
    sentences.forEach(([name, tone, outcome, words], i) => {
      const [chip, verdict, detail] = lines.children[i].children
      chip.style.setProperty("--tone", `var(--${tone})`)
      chip.ariaPressed = i === focus
      verdict.classList.toggle("wrong", outcome === "Mistake")
      write(chip, name)
      write(verdict, outcome)
      write(detail, (detail.title = words))
    })
  }

  function offer(select, options = {}) {
    if (select.offered === (select.offered = JSON.stringify(options))) return
    const chosen = select.value
    select.replaceChildren(...Object.entries(options).map(([value, text]) => new Option(text, value, false, value === chosen)))
  }

  function drawBreakpoint() {
    offer(kind, state.kinds)
    offer(column, state.columns)
    name.hidden = !["feature", "label"].includes(kind.value)
    name.placeholder = kind.value
    column.hidden = threshold.hidden = !["above", "below"].includes(kind.value)
    write(problem, (problem.title = state.problem))
  }

  const condition = () => [kind.value, column.hidden ? name.value : column.value, threshold.valueAsNumber || 0]

  function draw() {
    state = JSON.parse(model.state)
    const share = (state.round - state.first) / (state.total - state.first || 1), mode = state.playing || state.following ? "Pause" : "Play"
    drawBreakpoint()
    if (play.ariaLabel !== mode) play.innerHTML = icon(mode.toLowerCase()) + (play.ariaLabel = mode)
    play.disabled = !state.total
    write(readout, `Round ${whole(state.round)} of ${whole(state.total)}`)
    readout.style.minWidth = `${7 + 1.8 * whole(state.total).length}ch`
    write(row, state.row ?? "")
    write(rate, `${whole(state.speed)} round${state.speed === 1 ? "" : "s"}/s`)
    if (!speed.matches(":active")) speed.value = Math.log(state.speed) / Math.log(fastest())
    unzoom.hidden = !state.zoom
    if (state.zoom) write(unzoom, `Rounds ${whole(state.zoom[0] + 1)}–${whole(state.zoom[1])} ✕`)
    timeline.ariaValueMin = state.first
    timeline.ariaValueMax = state.total
    timeline.ariaValueNow = state.round
    future.style.transform = `scaleX(${1 - share})`
    needle.style.transform = `translateX(${100 * share}%)`
    drawLines(state)
    if (state.playing) animation ??= requestAnimationFrame(pump)
  }

  function drawStrips() {
    const { shares = {}, span } = model.strips
    const names = Object.keys(STRIP_TONES).filter((name) => name in shares)
    strips.innerHTML = names.map((name) => stripPath(name, shares[name], span)).join("")
    legend.innerHTML = names.reverse().map((name) => `<div style="--tone: var(--${STRIP_TONES[name]})">${name}</div>`).join("")
  }

  function drag(event) {
    const box = timeline.getBoundingClientRect()
    soon("seek", state.first + ((event.clientX - box.left) / box.width) * (state.total - state.first))
  }

  function onKey(event) {
    const target = event.composedPath()[0], stride = event.shiftKey ? 10 : 1
    const typing = target.matches("input, select, textarea, [role=tab]") || (event.key === " " && target.matches("button, summary") && target.matches(":focus-visible"))
    const request = {
      " ": ["toggle"],
      ArrowLeft: ["step", -stride],
      ArrowRight: ["step", stride],
      ArrowUp: ["speed", Math.min(2 * state.speed, fastest())],
      ArrowDown: ["speed", Math.round(state.speed / 2)],
      Home: ["go", 0],
      End: ["go", Number.MAX_SAFE_INTEGER],
      "]": ["next", condition()],
      "[": ["previous", condition()],
      Escape: ["unzoom"],
    }[event.key]
    if (!request || typing || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    event.stopPropagation()
    if (event.repeat) soon(...request)
    else send(...request)
  }

  start.onclick = () => send("go", 0)
  back.onclick = () => send("step", -1)
  play.onclick = () => send("play", !(state.playing || state.following))
  forward.onclick = () => send("step", 1)
  end.onclick = () => send("go", Number.MAX_SAFE_INTEGER)
  previous.onclick = () => send("previous", condition())
  next.onclick = () => send("next", condition())
  name.onkeydown = ({ key }) => key === "Enter" && next.click()
  root.querySelector(".breakpoint").onchange = () => {
    drawBreakpoint()
    send("until", until.checked ? condition() : null)
  }
  unzoom.onclick = () => send("unzoom")
  speed.oninput = () => soon("speed", Math.round(Number((fastest() ** speed.value).toPrecision(2))))
  timeline.onpointerdown = (event) => {
    timeline.setPointerCapture(event.pointerId)
    drag(event)
  }
  timeline.onpointermove = (event) => timeline.hasPointerCapture(event.pointerId) && drag(event)

  // In a notebook the keys are Jupyter's, unless the transport has the focus.
  const keyboard = model.whole_page ? document : root
  root.dataset.lmSuppressShortcuts = "true"
  keyboard.addEventListener("keydown", onKey)
  model.on("remove", () => {
    keyboard.removeEventListener("keydown", onKey)
    cancelAnimationFrame(animation)
  })
  model.on("state", draw)
  model.on("strips", drawStrips)
  draw()
  drawStrips()
  return root
}
