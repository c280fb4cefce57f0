// Conveniences only: every page works without this file.

function enableCopying(root) {
  if (!navigator.clipboard) return;
  for (const button of root.querySelectorAll("[data-copied]")) {
    const label = button.textContent;
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = button.dataset.copied;
      setTimeout(() => (button.textContent = label), 2000);
    });
  }
}

// Fetches the page every `data-watch` seconds and swaps in this part, until it stops asking.
async function watch(part) {
  let shown = part.innerHTML;
  while (part.dataset.watch) {
    await new Promise((resolve) => setTimeout(resolve, part.dataset.watch * 1000));
    if (document.hidden) continue;
    const response = await fetch(location.href).catch(() => null);
    if (!response || response.status >= 500) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(part.id);
    if (!fresh) return;
    part.dataset.watch = fresh.dataset.watch ?? "";
    if (fresh.innerHTML === shown) continue;
    shown = fresh.innerHTML;
    part.replaceChildren(...fresh.childNodes);
    enableCopying(part);
  }
}

document.querySelectorAll("[data-watch]").forEach(watch);
enableCopying(document);
document.querySelector("form[method=post] [aria-invalid=true]")?.focus({ preventScroll: true });
document.querySelector("form[method=post] :is(.faults, [role=alert]:not(:has(~ .field-invalid)))")
  ?.scrollIntoView({ block: "center" });
