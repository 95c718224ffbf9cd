// Draws the frames that the report holds. Names go in as text, never as markup.
"use strict";

const NO_CARD = -1, STEP_MS = 550;

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// pilesAt adds up the changes of the frames up to a step.
function pilesAt(frames, step) {
  const piles = Object.assign([], ...frames.slice(0, step + 1).map(frame => frame.x));
  return piles.map(([size, down, mark, cards]) => ({ size, down, mark, cards }));
}

// SmallTable draws playing cards, which slide from place to place. Its lengths are in hundredths of its width.
class SmallTable {
  constructor(look) {
    Object.assign(this, { look, root: make("div", "table small"), shown: new Map() });
  }

  draw(piles, moved) {
    [this.stale, this.shown] = [this.shown, new Map()];
    piles.forEach((pile, index) => this.drawPile(pile, index, moved));
    this.stale.forEach(element => element.remove());
  }

  // keep reuses the element of a key from the last drawing.
  keep(key, x, y, create) {
    const element = this.stale.get(key) ?? this.root.appendChild(create());
    this.stale.delete(key);
    this.shown.set(key, element);
    Object.assign(element.style, { left: x + "cqw", top: y + "cqw", zIndex: this.shown.size });
    return element;
  }

  drawPile(pile, index, moved) {
    const place = this.look.places[index], x = 2.1 + 13.9 * place.column, y = 2.2 + 22 * place.row;
    this.keep("place" + index, x, y, () => make("div", "place")).textContent = pile.mark;
    if (place.row > 0) this.keep("tag" + index, x, y, () => make("div", "tag", place.name));
    if (pile.size > pile.cards.length) {
      const heap = this.keep("heap" + index, x, y, () => make("div", place.face_down ? "card down" : "card"));
      heap.textContent = pile.cards.length ? "" : pile.size;
    }
    const firstMoved = moved !== NO_CARD && pile.cards.includes(moved) ? pile.cards.indexOf(moved) : Infinity;
    pile.cards.forEach((card, i) => {
      const [dx, dy] = offset(place, pile, i), face = this.look.faces[card];
      const element = i < pile.down
        ? this.keep(`down${index}-${i}`, x + dx, y + dy, () => make("div", face ? "card down known" : "card down", face?.name ?? ""))
        : this.keep("card" + card, x + dx, y + dy, () => smallCard(face));
      element.classList.toggle("moved", i >= firstMoved);
    });
  }
}

// offset returns how far a pile's i-th card lies from its place.
function offset(place, pile, i) {
  if (place.fan !== "down") return [place.fan === "right" ? 7.5 * i : 0, 0];
  const back = pile.cards[0] === NO_CARD ? 1.5 : 3;
  const depth = n => back * Math.min(n, pile.down) + 4.5 * Math.max(n - pile.down, 0);
  return [0, depth(i) * Math.min(1, 42 / depth(pile.cards.length - 1) || 1)];
}

function smallCard(face) {
  return make("div", face.red ? "card red" : "card", make("span", "corner", face.name), make("span", "pip", face.suit));
}

// LargeTable draws the top card of each pile, with a bar for each of its lines.
class LargeTable {
  constructor(look) {
    Object.assign(this, { look, grid: make("div", "grid-of-cards") });
    this.root = make("div", "table", this.grid);
  }

  draw(piles, moved) {
    this.grid.replaceChildren(...piles.map((pile, index) => {
      const { name, row, column } = this.look.places[index];
      const title = `${/^\d/.test(name) ? "pile " : ""}${name}: ${pile.size} card${pile.size === 1 ? "" : "s"}`;
      const cell = make("div", "", make("div", "tag", title), this.top(pile, moved));
      cell.style.setProperty("--row", row + 1);
      cell.style.setProperty("--column", column + 1);
      return cell;
    }));
  }

  top(pile, moved) {
    if (pile.size === 0) return make("div", "place", pile.mark);
    if (pile.cards.length === pile.down) return make("div", "card down", pile.size);
    const { name, points = 0, lines = [] } = this.look.faces[pile.cards.at(-1)];
    const card = make("div", "card station", make("b", "", make("span", "", name), make("i", "", points)));
    card.classList.toggle("moved", pile.cards.at(-1) === moved);
    for (const line of lines.map(index => this.look.lines[index])) {
      Object.assign(card.appendChild(make("span", "", line.name)).style, { background: line.colour, color: line.ink });
    }
    return card;
  }
}

// Side shows one agent's game.
class Side {
  constructor(viewer, deal, first) {
    const { look, total } = viewer.data;
    Object.assign(this, { total, deal, table: look.lines ? new LargeTable(look) : new SmallTable(look) });
    this.agent = make("select", "", ...deal.games.map(game => new Option(game.agent)));
    Object.assign(this.agent, { ariaLabel: "Agent", autocomplete: "off", selectedIndex: first, onchange: () => viewer.jump(viewer.step) });
    this.fatal = Object.assign(make("button", "to-fatal", "Fatal move"), { onclick: () => viewer.jump(this.game.fatal) });
    this.verdict = make("span");
    this.words = make("span", "words");
    this.score = make("span", "score");
    this.cause = make("div", "about cause");
    this.root = make("div", "side",
      make("p", "", this.agent, this.fatal, this.verdict), make("p", "caption", this.words, this.score), this.table.root, this.cause);
  }

  get game() { return this.deal.games[this.agent.selectedIndex]; }

  draw(wanted) {
    const { frames, won, outcome, fatal, cause } = this.game, step = Math.min(wanted, frames.length - 1), frame = frames[step];
    this.table.draw(pilesAt(frames, step), frame.c);
    Object.assign(this.verdict, { className: won ? "verdict won" : "verdict", textContent: won ? "wins" : "loses" });
    const last = step === frames.length - 1, words = step === fatal ? frame.w + ": no win is left after this" : frame.w;
    this.words.textContent = last ? `${words}. ${outcome}` : words;
    this.words.classList.toggle("fatal", step === fatal);
    this.score.textContent = last ? "" : `${frame.p} of ${this.total} placed`;
    this.fatal.hidden = !fatal;
    this.cause.textContent = cause ?? "";
  }
}

class Viewer {
  constructor(root) {
    this.find = selector => root.querySelector(selector);
    this.data = JSON.parse(this.find("script").textContent);
    this.slider = this.find("input");
    this.slider.oninput = () => this.jump(this.step);
    this.listDeals(this.find(".deals"));
    const moves = {
      start: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      next: () => this.jump(this.step + 1),
      end: () => this.jump(Infinity),
      fork: () => this.jump(this.fork()),
      run: () => this.run(!this.timer),
    };
    for (const button of root.querySelectorAll("button")) button.onclick = moves[button.dataset.go];
    root.onkeydown = event => {
      const move = { ArrowLeft: moves.back, ArrowRight: moves.next }[event.key];
      if (!move || event.altKey) return;
      event.preventDefault();
      move();
    };
    this.open(this.data.deals[0]);
  }

  get step() { return this.slider.valueAsNumber; }

  listDeals(select) {
    for (const deal of this.data.deals) {
      if (select.lastChild?.label !== deal.source) select.append(Object.assign(make("optgroup"), { label: deal.source }));
      const results = deal.games.slice(0, 2).map(game => `${game.agent} ${game.won ? "won" : "lost"}`);
      select.lastChild.append(new Option(`${deal.noun} ${deal.games[0].episode}: ${results.join(", ")}`));
    }
    select.onchange = () => this.open(this.data.deals[select.selectedIndex]);
  }

  open(deal) {
    this.sides = deal.games.slice(0, 2).map((_, i) => new Side(this, deal, i));
    this.find(".sides").replaceChildren(...this.sides.map(side => side.root));
    this.jump(0);
  }

  // fork returns the first step at which the two games differ, or -1.
  fork() {
    const [left, right] = this.sides.map(side => side.game.frames);
    return right ? left.findIndex((frame, step) => frame.w !== right[step]?.w) : -1;
  }

  jump(step) {
    this.run(false);
    this.draw(step);
  }

  draw(step) {
    const last = Math.max(...this.sides.map(side => side.game.frames.length - 1));
    this.slider.max = last;
    this.slider.value = Math.min(Math.max(step, 0), last);
    this.find(".steps output").textContent = `step ${this.step} of ${last}`;
    this.find("[data-go=fork]").disabled = this.fork() < 0;
    for (const side of this.sides) side.draw(this.step);
    if (this.step === last) this.run(false);
  }

  run(on) {
    clearInterval(this.timer);
    if (on && this.step === Number(this.slider.max)) this.draw(0);
    this.timer = on ? setInterval(() => this.draw(this.step + 1), STEP_MS) : 0;
    this.find(".run").textContent = on ? "Pause" : "Play";
  }
}

document.querySelectorAll(".viewer").forEach(root => new Viewer(root));
