const LOGO = `<svg viewBox="0 0 24 24" fill="none" stroke="currentColor" aria-hidden="true">
  <ellipse cx="12" cy="12" rx="11" ry="7" transform="rotate(-35 12 12)" opacity="0.4" stroke-width="1.5"/>
  <ellipse cx="12" cy="12" rx="6.5" ry="3.5" transform="rotate(-35 12 12)" stroke-width="2"/></svg>`
const THEME = "arowviz-theme"

export function render({ model }) {
  const root = document.createElement("div")
  root.className = "page"
  root.tabIndex = -1
  root.innerHTML = `
    <header>
      <h1>${LOGO}arowviz</h1><span class="summary muted clip"></span>
      <span class="busy" hidden><span class="muted"></span><progress aria-label="Recording"></progress><button>Cancel</button></span>
      ${["Lessons", "Export"].map((name) => `<div class="menu"><button aria-haspopup="menu">${name}</button><div role="menu" hidden></div></div>`).join("")}
      <button class="theme">Theme</button>
    </header>
    <aside aria-label="Settings"><div class="lesson" role="note" hidden><b></b><span></span><button aria-label="Close lesson">✕</button></div></aside>
    <main>
      <div class="transport"></div>
      <nav><div role="tablist"></div><div class="tools"></div></nav>
      <div class="body" role="tabpanel"></div>
    </main>
    <div class="problem" role="alert" hidden><span></span><button aria-label="Dismiss">✕</button></div>
    <dialog aria-label="Python code"><pre></pre><form method="dialog"><button type="button">Copy</button><button>Close</button></form></dialog>`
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

  const menus = root.querySelectorAll("[role=menu]")
  ;[["lesson", model.lessons], ["export", model.exports]].forEach(([kind, names], i) => {
    for (const name of names) {
      const item = menus[i].appendChild(Object.assign(document.createElement("button"), { role: "menuitem", textContent: name }))
      item.onclick = () => model.send_msg({ [kind]: name })
    }
  })
  root.addEventListener("click", ({ target }) => {
    for (const menu of menus) menu.hidden = target !== menu.previousSibling || !menu.hidden
  })

  const copy = () => navigator.clipboard?.writeText(find("pre").textContent).catch(() => getSelection().selectAllChildren(find("pre")))
  find("dialog button").onclick = copy
  model.on("msg:custom", (message) => {
    if (!message.code) return download(message)
    find("pre").textContent = message.code
    find("dialog").showModal()
    copy()
  })

  function onKey(event) {
    const key = event.key.toLowerCase(), typing = event.composedPath()[0].matches("input, select, textarea")
    if (model.status.keys.includes(key) && !(typing || event.ctrlKey || event.metaKey || event.altKey)) model.send_msg({ key })
  }
  const keyboard = model.whole_page ? document : root
  keyboard.addEventListener("keydown", onKey)
  model.on("remove", () => keyboard.removeEventListener("keydown", onKey))

  function draw() {
    const { summary, progress, doing, error, lesson } = model.status
    find(".busy span").textContent = doing
    find(".lesson").hidden = !lesson
    if (lesson) [find(".lesson b").textContent, find(".lesson span").textContent] = lesson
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
  find(".lesson button").onclick = () => model.send_msg({ lesson: "" })
  find(".theme").onclick = () => {
    if (model.whole_page) localStorage.setItem(THEME, model.dark ? "light" : "dark")
    model.send_msg({ dark: !model.dark })
  }
  if (model.whole_page) {
    const icon = LOGO.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg" color="#5b46e0"')
    document.querySelectorAll("link[rel~=icon]").forEach((link) => link.remove())
    document.head.append(Object.assign(document.createElement("link"), { rel: "icon", href: `data:image/svg+xml,${encodeURIComponent(icon)}` }))
    const chosen = localStorage.getItem(THEME)
    const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
    if (dark !== model.dark) setTimeout(() => model.send_msg({ dark }))
  }
  for (const name of ["status", "dark", "tab"]) model.on(name, draw)
  draw()
  return root
}
