// Draws the frames that the report holds. Names go in as text, never as markup.
"use strict";

const STOCK = 0, WASTE = 1, HIDDEN = -1, STEP_MS = 550;

function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function put(element, x, y) {
  Object.assign(element.style, { left: x + "cqw", top: y + "cqw" });
  return element;
}

// A layout gives each pile's place and mark, and each card's offset from that.
const layouts = {
  klondike: {
    places: [[0, 0, ""], [1, 0, ""], [3, 0, "♣"], [4, 0, "♦"], [5, 0, "♥"], [6, 0, "♠"]]
      .concat([0, 1, 2, 3, 4, 5, 6].map(column => [column, 1, ""]))
      .map(([column, row, mark]) => ({ x: 2.1 + 13.9 * column, y: 2.2 + 22 * row, mark, fansDown: row === 1 })),
    offset(place, pile, i) {
      if (!place.fansDown) return [6.6 * i, 0];
      const back = pile.cards[0] === HIDDEN ? 1.5 : 3;
      const depth = n => back * Math.min(n, pile.down) + 4.5 * Math.max(n - pile.down, 0);
      return [0, depth(i) * Math.min(1, 42 / depth(pile.cards.length - 1) || 1)];
    },
    tag: (index, pile, place) => place.fansDown ? { text: index - 5, dy: -3.3 } : null,
    face(face) {
      const card = make("div", face.red ? "card red" : "card");
      card.append(make("span", "corner", face.name), make("span", "pip", face.suit));
      return card;
    },
  },
  metro: {
    places: [[1, 1], [2, 1], [0, 0], [1, 0], [2, 0], [3, 0]]
      .map(([column, row]) => ({ x: 2 + 24.5 * column, y: 6 + 37 * row, mark: "" })),
    offset: () => [0, 0],
    tag(index, { size }) {
      const name = ["Stock", "Playing Pile"][index] ?? "Pile " + (index - 1);
      return { text: index === STOCK ? name : `${name}: ${size} card${size === 1 ? "" : "s"}`, dy: -4.2 };
    },
    face(face, pack) {
      const card = make("div", face.lines.length > 6 ? "card station crowded" : "card station");
      const name = make("b");
      name.append(make("span", "", face.name), make("i", "", face.points ?? 0));
      card.append(name);
      for (const { name, colour, ink } of face.lines.map(line => pack.lines[line])) {
        Object.assign(card.appendChild(make("span", "", name)).style, { background: colour, color: ink });
      }
      return card;
    },
  },
};

// pilesAt adds up the changes of the frames up to a step.
function pilesAt(frames, step) {
  const piles = [];
  for (const frame of frames.slice(0, step + 1)) {
    for (const [index, size, down, ...cards] of frame.x) piles[index] = { size, down, cards };
  }
  return piles;
}

// Side shows one agent's game.
class Side {
  constructor(data, deal, first, onChange) {
    Object.assign(this, { data, deal, layout: layouts[data.pack.kind], shown: new Map() });
    this.agent = make("select");
    this.agent.ariaLabel = "Agent";
    this.agent.append(...deal.games.map(game => new Option(game.agent)));
    this.agent.selectedIndex = first;
    this.agent.onchange = onChange;
    this.verdict = make("span");
    this.table = make("div", "table " + data.pack.kind);
    this.words = make("span", "words");
    this.score = make("span", "score");
    const above = make("p"), below = make("p");
    above.append(this.agent, this.verdict);
    below.append(this.words, this.score);
    this.root = make("div", "side");
    this.root.append(above, this.table, below);
  }

  get game() { return this.deal.games[this.agent.selectedIndex]; }

  // keep reuses the element of a key from the last drawing, so that cards slide.
  keep(key, x, y, create) {
    const element = this.stale.get(key) ?? this.table.appendChild(create());
    this.stale.delete(key);
    this.shown.set(key, element);
    element.style.zIndex = this.shown.size;
    return put(element, x, y);
  }

  drawPile(pile, index, moved) {
    const { pack } = this.data, place = this.layout.places[index], tag = this.layout.tag(index, pile, place);
    this.keep("place" + index, place.x, place.y, () => make("div", "place", place.mark));
    if (tag) this.keep("tag" + index, place.x, place.y + tag.dy, () => make("div", "tag")).textContent = tag.text;
    if (pile.size > pile.cards.length) {
      const faceDown = index === STOCK || (index === WASTE && pack.kind === "metro");
      const heap = this.keep("heap" + index, place.x, place.y, () => make("div", faceDown ? "card down" : "card"));
      if (index === STOCK) heap.textContent = pile.size;
    }
    const firstMoved = moved !== HIDDEN && pile.cards.includes(moved) ? pile.cards.indexOf(moved) : Infinity;
    pile.cards.forEach((card, i) => {
      const [dx, dy] = this.layout.offset(place, pile, i), face = pack.faces[card];
      const element = i < pile.down
        ? this.keep(`down${index}-${i}`, place.x + dx, place.y + dy, () => make("div", face ? "card down known" : "card down", face?.name))
        : this.keep("card" + card, place.x + dx, place.y + dy, () => this.layout.face(face, pack));
      element.classList.toggle("moved", i >= firstMoved);
    });
  }

  draw(wanted) {
    const { frames, won, outcome, fatal } = this.game, step = Math.min(wanted, frames.length - 1), frame = frames[step];
    [this.stale, this.shown] = [this.shown, new Map()];
    pilesAt(frames, step).forEach((pile, index) => this.drawPile(pile, index, frame.c));
    this.stale.forEach(element => element.remove());
    Object.assign(this.verdict, { className: won ? "verdict won" : "verdict", textContent: won ? "wins" : "loses" });
    const last = step === frames.length - 1, words = step === fatal ? frame.w + ": no win is left after this" : frame.w;
    this.words.textContent = last ? `${words}. ${outcome}` : words;
    this.words.classList.toggle("fatal", step === fatal);
    this.score.textContent = last ? "" : `${frame.p} of ${this.data.total} placed`;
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
      fatal: () => this.jump(this.fatal()),
      run: () => this.run(!this.timer),
    };
    for (const button of root.querySelectorAll("button")) button.onclick = moves[button.dataset.go];
    root.tabIndex = -1;
    root.style.outline = "none";
    root.onkeydown = event => {
      const move = { ArrowLeft: moves.back, ArrowRight: moves.next }[event.key];
      if (!move || event.altKey || event.target.matches("select")) return;
      event.preventDefault();
      move();
    };
    this.open(this.data.deals[0]);
  }

  get step() { return this.slider.valueAsNumber; }

  listDeals(select) {
    for (const deal of this.data.deals) {
      if (select.lastChild?.label !== deal.source) select.append(Object.assign(make("optgroup"), { label: deal.source }));
      select.lastChild.append(new Option(deal.title));
    }
    select.onchange = () => this.open(this.data.deals[select.selectedIndex]);
  }

  open(deal) {
    this.sides = deal.games.slice(0, 2).map((_, i) => new Side(this.data, deal, i, () => this.jump(this.step)));
    this.find(".sides").replaceChildren(...this.sides.map(side => side.root));
    this.jump(0);
  }

  // fork returns the first step at which the two games differ, or -1.
  fork() {
    const [left, right] = this.sides.map(side => side.game.frames);
    return right ? left.findIndex((frame, step) => frame.w !== right[step]?.w) : -1;
  }

  fatal() { return this.sides.map(side => side.game.fatal).find(Boolean); }

  jump(step) {
    this.run(false);
    this.draw(step);
  }

  draw(step) {
    const last = Math.max(...this.sides.map(side => side.game.frames.length - 1));
    this.slider.max = last;
    this.slider.value = Math.min(Math.max(step, 0), last);
    this.find("output").textContent = `step ${this.step} of ${last}`;
    this.find("[data-go=fork]").disabled = this.fork() < 0;
    this.find("[data-go=fatal]").hidden = !this.fatal();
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
