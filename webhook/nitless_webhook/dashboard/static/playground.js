// Follows a run by fetching its page again, and catches an oversized form before it is sent.
"use strict";

const FIRST_WAIT = 400;
const LONGEST_WAIT = 3000;
const progress = document.getElementById("progress");
const editor = document.querySelector("form[data-most-bytes]");

function renew(part, page) {
  const fresh = page.getElementById(part.id);
  if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
}

async function follow(wait) {
  await new Promise((resolve) => setTimeout(resolve, wait));
  // An outage of the server or the network may pass.
  const answer = await fetch(progress.dataset.source).catch(() => null);
  if (answer && answer.status < 500 && answer.status !== 429) {
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("progress");
    // The run is gone, or the user is signed out; the server's own page says which.
    if (!fresh) return location.assign(progress.dataset.source);
    for (const part of document.querySelectorAll("[data-live]")) renew(part, page);
    // The element itself stays, or a screen reader would not announce the change.
    progress.className = fresh.className;
    if (fresh.textContent !== progress.textContent) progress.replaceChildren(...fresh.childNodes);
  }
  if (progress.classList.contains("pending")) follow(Math.min(wait * 1.1, LONGEST_WAIT));
}

function checkSize({ target: field }) {
  const most = Number(editor.dataset.mostBytes);
  const size = new Blob(field.files ? [...field.files] : [field.value]).size;
  field.setCustomValidity(size > most ? `This is over ${most.toLocaleString("en")} bytes; split it.` : "");
}

if (progress?.classList.contains("pending")) follow(FIRST_WAIT);
editor?.addEventListener("input", checkSize);
