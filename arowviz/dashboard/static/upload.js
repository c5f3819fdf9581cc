const CHUNK = 3 << 20 // well under a websocket message's limit once in base64

const encoded = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "")
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })

export function render({ model }) {
  const root = document.createElement("div")
  root.innerHTML = '<button class="drop"></button><input type="file" hidden>'
  const [button, input] = root.children
  input.ariaLabel = model.purpose
  let file = null, offset = 0

  function rest() {
    file = null
    input.value = ""
    button.textContent = model.prompt
  }

  async function sendChunk() {
    const sending = file
    button.textContent = `Cancel upload (${Math.round((100 * offset) / (file.size || 1))}%)`
    const chunk = file.size > model.limit ? "" : await encoded(file.slice(offset, offset + CHUNK)).catch(rest)
    if (file !== sending) return
    model.send_msg({ name: file.name, size: file.size, offset, chunk })
    offset += CHUNK
  }

  function begin(chosen) {
    if (!chosen || file) return
    ;[file, offset] = [chosen, 0]
    sendChunk()
  }

  model.on("msg:custom", ({ more }) => (more && file ? sendChunk() : rest()))
  input.onchange = () => begin(input.files[0])
  button.onclick = () => {
    if (!file) return input.click()
    model.send_msg({ cancel: true })
    rest()
  }
  button.ondragover = (event) => event.preventDefault()
  button.ondrop = (event) => {
    event.preventDefault()
    begin(event.dataTransfer.files[0])
  }
  rest()
  return root
}
