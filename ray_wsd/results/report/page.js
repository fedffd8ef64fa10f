"use strict";

// The list of words: a search box, and a button that shows more. #q=bank opens a word.
function setUpWords(search) {
  const more = document.getElementById("more");
  const firstShown = 12;
  const plain = (text) => text.normalize("NFC").toLowerCase().replace(/[_\s]+/g, " ").trim();
  const words = [...document.querySelectorAll("#list > details")].map((element) => ({
    element,
    lemma: element.dataset.word,
    senses: plain([...element.querySelectorAll(".meaning, code")].map((e) => e.textContent).join(" ")),
  }));
  let shown = firstShown;
  let opened = [];

  // The word itself, then words that start that way or contain it, then definitions that do.
  function rank({ lemma, senses }, query) {
    const tests = [lemma === query, lemma.startsWith(query), lemma.includes(query), senses.includes(query)];
    return tests.indexOf(true);
  }

  function show() {
    const query = plain(search.value);
    const ranked = words.map((word) => ({ element: word.element, rank: rank(word, query) }));
    const found = ranked.filter((word) => word.rank >= 0).sort((a, b) => a.rank - b.rank);
    for (const { element } of words) element.hidden = true;
    for (const { element } of found.slice(0, shown)) {
      element.hidden = false;
      element.parentNode.append(element);
    }
    document.getElementById("nothing").hidden = found.length > 0;
    more.hidden = found.length <= shown;
    more.textContent = `Show more (${(found.length - shown).toLocaleString("en")} left)`;
    return found;
  }

  function startSearch() {
    shown = firstShown;
    for (const element of opened) element.open = false;
    opened = show().filter((word) => word.rank === 0).slice(0, 1).map((word) => word.element);
    for (const element of opened) element.open = true;
  }

  search.hidden = false;
  search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  search.addEventListener("input", startSearch);
  more.addEventListener("click", () => {
    shown += 50;
    show();
  });
  startSearch();
}

// A tagged word's sense, for the word under the pointer or in focus.
function setUpTip(tip) {
  const margin = 8;

  function point(event) {
    const word = event.target.closest?.("[data-lemma]");
    tip.hidden = !word;
    if (!word) return;
    const { lemma, meaning, facts } = word.dataset;
    [lemma, meaning, facts].forEach((text, place) => (tip.children[place].textContent = text));
    tip.style.left = "0";
    const box = word.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - margin;
    const fitsBelow = box.bottom + tip.offsetHeight + 2 * margin < innerHeight;
    const top = fitsBelow ? box.bottom + margin : box.top - tip.offsetHeight - margin;
    tip.style.left = `${scrollX + Math.max(margin, Math.min(box.left, rightmost))}px`;
    tip.style.top = `${scrollY + top}px`;
  }

  document.addEventListener("pointerover", point);
  document.addEventListener("focusin", point);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") tip.hidden = true;
  });
}

const searchBox = document.getElementById("search");
if (searchBox) setUpWords(searchBox);
setUpTip(document.getElementById("tip"));
