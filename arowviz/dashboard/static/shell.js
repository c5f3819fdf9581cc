const LOGO = `<svg viewBox="0 0 24 24" fill="none" stroke="currentColor" aria-hidden="true">
  <ellipse cx="12" cy="12" rx="11" ry="7" transform="rotate(-35 12 12)" opacity="0.4" stroke-width="1.5"/>
  <ellipse cx="12" cy="12" rx="6.5" ry="3.5" transform="rotate(-35 12 12)" stroke-width="2"/></svg>`
const THEME = "arowviz-theme"

export function render({ model }) {
  const root = document.createElement("div")
  root.className = "page"
  root.innerHTML = `
    <header>
      <h1>${LOGO}arowviz</h1><span class="summary muted clip"></span>
      <span class="busy" hidden><span class="muted">Recording</span><progress aria-label="Recording"></progress><button>Cancel</button></span>
      <button class="theme">Theme</button>
    </header>
    <aside aria-label="Settings"></aside>
    <main>
      <div class="transport"></div>
      <nav><div role="tablist"></div><div class="tools"></div></nav>
      <div class="body" role="tabpanel"></div>
    </main>
    <div class="problem" role="alert" hidden><span></span><button aria-label="Dismiss">✕</button></div>`
  const find = (selector) => root.querySelector(selector)
  const slots = { sidebar: "aside", transport: ".transport", tools: ".tools", body: ".body" }
  for (const [name, selector] of Object.entries(slots)) find(selector).append(model.get_child(name))

  const tabs = model.tabs.map((name, i) => {
    const tab = Object.assign(document.createElement("button"), { role: "tab", textContent: name })
    tab.onclick = (event) => {
      model.send_msg({ tab: name })
      if (event.detail) tab.blur() // after a click, the arrow keys step through rounds again
    }
    tab.onkeydown = ({ key }) => tabs[i + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus()
    return tab
  })
  find("[role=tablist]").append(...tabs)

  function draw() {
    const { summary, progress, error } = model.status
    root.style.colorScheme = model.dark ? "dark" : "light"
    for (const tab of tabs) tab.ariaSelected = tab.textContent === model.tab
    find(".summary").textContent = summary
    find(".busy").hidden = progress == null
    if (progress) find("progress").value = progress
    else find("progress").removeAttribute("value")
    find(".problem").hidden = !error
    find(".problem span").textContent = error
  }

  find(".busy button").onclick = () => model.send_msg({ cancel: true })
  find(".problem button").onclick = () => model.send_msg({ dismiss: true })
  find(".theme").onclick = () => {
    if (model.whole_page) localStorage.setItem(THEME, model.dark ? "light" : "dark")
    model.send_msg({ dark: !model.dark })
  }
  if (model.whole_page) {
    const chosen = localStorage.getItem(THEME)
    const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
    if (dark !== model.dark) setTimeout(() => model.send_msg({ dark }))
  }
  for (const name of ["status", "dark", "tab"]) model.on(name, draw)
  draw()
  return root
}
