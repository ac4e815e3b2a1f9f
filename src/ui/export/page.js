// Shows one slide of each tour at a time. Without this script, all of them show.
"use strict";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

// A click on a cell unfolds why it has its value. Each line leads to its step.
function setUpTree(tour, goTo) {
  const tree = tour.querySelector(".tree");
  if (!tree) return;
  const reasons = JSON.parse(tree.dataset.reasons);
  const make = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

  function line(id, opened) {
    const reason = reasons[id];
    const text = make(reason.children.length ? "summary" : "div", reason.notable ? "warning" : "", `${reason.text} `);
    const place = make(reason.slide === null ? "span" : "button", "faint", reason.place);
    if (reason.slide !== null) place.onclick = () => goTo(reason);
    text.append(place);
    if (!reason.children.length) return text;
    const fold = make("details", "", "");
    fold.append(text);
    const fill = (opened) => fold.children.length > 1 || fold.append(...reason.children.map((child) => line(child, opened)));
    fold.ontoggle = () => fill(null);
    if (opened && opened.size < 40 && !opened.has(id)) {
      fill(opened.add(id));
      fold.open = true;
    }
    return fold;
  }

  tree.replaceChildren(make("p", "faint", "Click a cell to see why it has its value."));
  for (const cell of tour.querySelectorAll("td[data-why]")) {
    cell.tabIndex = 0;
    cell.onclick = () => tree.replaceChildren(make("p", "place", "Why this value?"), line(Number(cell.dataset.why), new Set()));
    cell.onkeydown = (event) => event.key === "Enter" && cell.click();
  }
}

// Each result column stays to the left of the next one.
function pin(slide) {
  for (const row of slide.querySelectorAll("tr")) {
    let right = 0;
    for (const cell of [...row.querySelectorAll(".pinned")].reverse()) {
      cell.style.right = `${right}px`;
      right += cell.offsetWidth;
    }
  }
}

// 2 is as good as 2.0, and 0.67 as good as 0.6666.
function isRight(typed, { answer, numbers }) {
  const all = (text) => (text.match(/\d+/g) ?? []).map(Number).sort((a, b) => a - b).join();
  if (numbers !== undefined) return all(typed) === all(answer);
  const digits = typed.split(".")[1]?.length ?? 0;
  const bare = (text) => text.toLowerCase().replace(/[\s[\]'"]/g, "").replace(/^none$/, "null");
  const near = answer.trim() !== "" && Math.abs(Number(typed) - Number(answer)) <= 0.500001 / 10 ** (digits < 2 ? 9 : digits);
  return near || bare(typed) === bare(answer);
}

// The answer and its walk wait until the reader has made a prediction.
for (const guess of document.querySelectorAll(".guess")) {
  const [input, button, status] = guess.querySelectorAll("input, button, [role=status]");
  const kept = [];
  for (let next = guess.nextElementSibling; next?.tagName === "DETAILS"; next = next.nextElementSibling) kept.push(next);
  for (const part of kept) part.classList.add("unasked");
  guess.classList.add("live");
  button.onclick = () => {
    const typed = input.value.trim();
    if (!typed) return void (status.textContent = "Type your answer first. A guess is fine.");
    status.textContent = isRight(typed, guess.dataset) ? "✓ Right." : "✗ Not that.";
    for (const part of kept) part.classList.remove("unasked");
    kept[0].open = true;
  };
  input.onkeydown = (event) => event.key === "Enter" && button.click();
}

// Another language's page opens at the heading that was in view.
const headings = [...document.querySelectorAll("h2")];
headings.forEach((heading, at) => (heading.id = `part-${at + 1}`));
for (const link of document.querySelectorAll(".forms a")) {
  link.onclick = () => void (link.hash = headings.findLast((heading) => heading.getBoundingClientRect().top < 80)?.id ?? "");
}

function setUp(tour) {
  const all = (selector) => [...tour.querySelectorAll(selector)];
  const slides = all(".slide");
  const [back, next, play, count] = all(".back, .next, .play, .count");
  const rows = (slide) => [...slide.querySelectorAll("tr[data-row]")];
  let at = Number(tour.dataset.start);
  let timer = null;

  function show() {
    for (const element of all("[data-first]")) {
      const now = Number(element.dataset.first) <= at && at <= Number(element.dataset.last);
      if (element.tagName === "BUTTON") element.setAttribute("aria-current", now ? "step" : "false");
      else element.classList.toggle("away", !now);
    }
    pin(slides[at]);
    count.textContent = `Step ${at + 1} of ${slides.length}`;
    back.setAttribute("aria-disabled", at === 0);
    next.setAttribute("aria-disabled", at === slides.length - 1);
  }

  function go(to) {
    if (to < 0 || to >= slides.length || to === at) return;
    const before = new Map(rows(slides[at]).map((row) => [row.dataset.row, row.offsetTop]));
    const sameStep = slides[to].dataset.step === slides[at].dataset.step;
    const scrolled = slides[at].querySelector(".scroll").scrollLeft;
    at = to;
    show();
    slides[at].querySelector(".scroll").scrollLeft = scrolled;
    const words = [".place", ".why"].map((part) => slides[at].querySelector(part).textContent);
    tour.querySelector("[role=status]").textContent = words.join(". ");
    // Each row glides from where it stood, so that the eye can follow it.
    for (const row of sameStep && !calm.matches ? rows(slides[at]) : []) {
      const moved = before.get(row.dataset.row) - row.offsetTop;
      if (moved) row.animate({ transform: [`translateY(${moved}px)`, "none"] }, { duration: 450, easing: "ease-in-out" });
    }
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function jump(to) {
    pause();
    go(to);
  }

  back.onclick = () => jump(at - 1);
  next.onclick = () => jump(at + 1);
  play.onclick = () => {
    if (timer) return pause();
    go((at + 1) % slides.length);
    play.textContent = "Pause";
    timer = setInterval(() => (at + 1 < slides.length ? go(at + 1) : pause()), 3000);
  };
  for (const button of all("button[data-first]")) button.onclick = () => jump(Number(button.dataset.first));
  setUpTree(tour, (reason) => {
    jump(reason.slide);
    for (const row of all("tr.lit")) row.classList.remove("lit");
    for (const line of reason.lines) rows(slides[reason.slide])[line]?.classList.add("lit");
    slides[reason.slide].scrollIntoView({ block: "nearest" });
  });
  tour.classList.add("live");
  show();
  return { tour, step: (by) => jump(at + by) };
}

const tours = [...document.querySelectorAll(".tour")].filter((tour) => tour.querySelector(".controls")).map(setUp);

// The arrows move the tour that has the focus if it is in sight, or else the one of which most is.
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const scrolls = event.target.matches(".scroll, .verbatim") && event.target.scrollWidth > event.target.clientWidth;
  if (!by || scrolls || event.target.matches("input") || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const seen = ({ tour }) => {
    const box = tour.getBoundingClientRect();
    return tour.closest("details:not([open])") ? 0 : Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
  };
  const visible = tours.filter((one) => seen(one) > 0).sort((a, b) => seen(b) - seen(a));
  const chosen = visible.find(({ tour }) => tour.contains(document.activeElement)) ?? visible[0];
  if (!chosen) return;
  event.preventDefault();
  chosen.step(by);
});

addEventListener("toggle", (event) => event.target.querySelectorAll(".slide:not(.away)").forEach(pin), true);

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const answer of folded) answer.open = true;
});
addEventListener("afterprint", () => {
  for (const answer of folded) answer.open = false;
});
