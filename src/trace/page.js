/* Draws a trace's lanes. Each row is searched for what the next pixel holds, so the time for a
 * frame follows the window's size and not the number of slices. */
(() => {
  const [ACCOUNT, LANE, DEPTH, FLAGS, DOUBTS, END, LENGTH, COUNTS] = [0, 1, 2, 3, 4, 5, 6, 7];
  const [OVERRAN, PARTIAL] = [1, 2];
  const [RULER, ROW, SPACE] = [34, 20, 8]; /* heights, in pixels */
  const THIN = 3; /* pixels: a wider bar ends in a blank one */
  const FEWEST_SHOWN = 20; /* counts of the clock, at the deepest zoom */
  const whole = number => Math.round(number).toLocaleString('en-US');

  /* The first of `count` positions that passes the test, as all later ones do. */
  function search(count, passes) {
    let low = 0;
    for (let high = count; low < high;) {
      const middle = (low + high) >> 1;
      if (passes(middle)) high = middle; else low = middle + 1;
    }
    return low;
  }

  function element(tag, text, className = '') {
    return Object.assign(document.createElement(tag), {textContent: text, className});
  }

  class Trace {
    constructor(root) {
      const items = name => [...root.querySelectorAll(`.${name} li`)].map(
        item => ({name: item.textContent, ...item.dataset}));
      Object.assign(this, JSON.parse(root.querySelector('script').textContent));
      this.accounts = items('accounts');
      /* Any hue but red, which is for overruns. */
      this.colours = this.accounts.map((_, number) => `hsl(${40 + number * 97 % 260} 55% 66%)`);
      this.events = items('events');
      this.causes = Object.fromEntries(items('causes').map(each => [each.causes, each.name]));
      this.stride = COUNTS + 2 * this.events.length;
      this.causesOf = new Map();
      this.overruns = [];
      this.makeLanes();
      for (let at = 0; at < this.findings.length; at += 2) {
        const slice = this.findings[at];
        this.causesOf.set(slice, this.causes[this.findings[at + 1]]);
        if (this.field(slice, FLAGS) & OVERRAN) this.overruns.push(slice);
      }
    }

    field(slice, field) { return this.slices[slice * this.stride + field]; }
    end(slice) { return this.field(slice, END); }
    start(slice) { return this.end(slice) - this.field(slice, LENGTH); }
    title(account) { return `${this.accounts[account].kind} ${this.accounts[account].name}`; }

    colourOf(slice) {
      if (this.field(slice, FLAGS) & OVERRAN) return '#f2766f';
      return this.colours[this.field(slice, ACCOUNT)];
    }

    /* Interrupts come first. Each end is saved as the step from the one before. */
    makeLanes() {
      const byAccount = [];
      for (let slice = 0, end = 0; slice * this.stride < this.slices.length; slice++) {
        const account = this.field(slice, LANE);
        const lane = byAccount[account] ??= {account, rows: [[]]};
        while (lane.rows.length <= this.field(slice, DEPTH)) lane.rows.push([]);
        lane.rows[this.field(slice, DEPTH)].push(slice);
        this.slices[slice * this.stride + END] = end += this.end(slice);
      }
      const isTask = lane => this.accounts[lane.account].kind === 'task';
      this.lanes = byAccount.filter(Boolean).sort((one, other) => isTask(one) - isTask(other));
      this.height = RULER;
      for (const lane of this.lanes) {
        lane.top = this.height + ROW; /* below its title */
        this.height = lane.top + lane.rows.length * ROW + SPACE;
      }
    }

    time(count) {
      const counted = `${whole(count)} ${this.events[this.clock].name}`;
      const [size, unit] = this.unit(count * this.tick);
      return this.tick ? `${counted} (${+(count * this.tick / size).toPrecision(4)} ${unit})`
                       : counted;
    }

    unit(ns) {
      return ns >= 1e9 ? [1e9, 's'] : ns >= 1e6 ? [1e6, 'ms'] : ns >= 1e3 ? [1e3, 'us'] : [1, 'ns'];
    }

    describe(slice) {
      const flags = this.field(slice, FLAGS);
      const count = (event, which) => this.field(slice, COUNTS + 2 * event + which);
      const preempted = count(this.clock, 1) > 0;
      const table = document.createElement('table');
      const addRow = (name, ...cells) => table.insertRow().append(
        element('td', name), ...cells.map(cell => element('td', cell, 'number')));
      if (preempted) addRow('', 'own work', 'preempted');
      this.events.forEach(({name, status}, event) => {
        const mark = status === 'suspect' || this.field(slice, DOUBTS) >>> event & 1 ? '?' : '';
        const cells = (preempted ? [0, 1] : [0]).map(which => whole(count(event, which)) + mark);
        addRow(name, ...status === 'unavailable' ? [status] : cells);
      });
      return [element('b', this.title(this.field(slice, ACCOUNT))),
              element('div', `at ${this.time(this.start(slice))}`), table,
              element('div', flags & PARTIAL ? 'Only this part of it is in the trace.' :
                             flags & OVERRAN ? `Overrun: ${this.causesOf.get(slice)}.` : '')];
    }
  }

  class View {
    constructor(root) {
      this.root = root;
      this.trace = new Trace(root);
      this.box = root.querySelector('.lanes');
      this.canvas = root.querySelector('canvas');
      this.tip = root.querySelector('.tip');
      this.pen = this.canvas.getContext('2d');
      this.overrun = -1;
      this.listen();
      this.show(0, this.trace.length);
    }

    x(time) { return (time - this.from) / this.span * this.width; }
    timeAt(x) { return this.from + x / this.width * this.span; }

    show(from, span) {
      const length = Math.max(this.trace.length, FEWEST_SHOWN);
      this.span = Math.min(Math.max(span, FEWEST_SHOWN), length);
      this.from = Math.min(Math.max(from, 0), length - this.span);
      this.root.querySelector('.showing').textContent =
        `Showing ${whole(this.from)} to ${this.trace.time(this.from + this.span)}.`;
      this.tip.hidden = true;
      this.redraw();
    }

    redraw() {
      this.frame ||= requestAnimationFrame(() => { this.frame = 0; this.draw(); });
    }

    zoom(factor, share = 0.5) {
      const span = Math.max(this.span * factor, FEWEST_SHOWN);
      this.show(this.from + (this.span - span) * share, span);
    }

    showFinding(finding) {
      const {trace} = this;
      const slice = this.chosen = trace.findings[2 * finding];
      const length = trace.field(slice, LENGTH);
      const lane = trace.lanes.find(each => each.account === trace.field(slice, LANE));
      const isOverrun = finding < trace.overruns.length;
      const cause = this.root.querySelector(`[data-finding="${finding}"] b`)?.textContent;
      if (isOverrun) this.overrun = finding;
      this.root.querySelector('.chosen').replaceChildren(
        element('b', isOverrun ? `Overrun ${whole(finding + 1)} of ${whole(trace.overruns.length)}`
                               : 'Worst pass'),
        `, ${trace.title(trace.field(slice, ACCOUNT))}: ${cause ?? trace.causesOf.get(slice)}.`);
      this.box.scrollTop = lane.top + (trace.field(slice, DEPTH) + 2) * ROW - this.box.clientHeight;
      this.show(trace.start(slice) - length / 2, 2 * length);
    }

    step(by) {
      const count = this.trace.overruns.length;
      const from = Math.max(this.overrun, by < 0 ? 0 : -1);
      if (count > 0) this.showFinding((from + by + count) % count);
    }

    /* Calls back with each item that is in view, but only one for any pixel. */
    visible(count, startOf, endOf, found) {
      for (let x = 0; x <= this.width;) {
        const time = this.timeAt(x);
        const index = search(count, at => endOf(at) >= time);
        if (index === count) break;
        const left = Math.max(Math.floor(this.x(startOf(index))), x);
        if (left > this.width) break;
        x = Math.max(Math.min(Math.floor(this.x(endOf(index))), this.width) + 1, left + 1);
        found(index, Math.min(left, this.width - 1), x - left);
      }
    }

    /* Neighbours of one colour that are too thin to tell apart become one bar. */
    barsOf(row) {
      const {trace} = this;
      const bars = [];
      let last = {};
      const [startOf, endOf] = [at => trace.start(row[at]), at => trace.end(row[at])];
      this.visible(row.length, startOf, endOf, (at, left, width) => {
        const slice = row[at];
        const colour = trace.colourOf(slice);
        const isThin = width <= THIN && slice !== this.chosen;
        if (isThin && last.isThin && last.colour === colour && last.left + last.width === left)
          last.width += width;
        else
          bars.push(last = {slice, left, width, colour, isThin});
      });
      return bars;
    }

    fill(colour, x, y, width, height) {
      if (colour !== this.colour) this.pen.fillStyle = this.colour = colour;
      this.pen.fillRect(x, y, width, height);
    }

    write(colour, text, x, y, room = Infinity) {
      const letters = Math.floor(room / 7);
      this.pen.fillStyle = this.colour = colour;
      this.pen.fillText(text.length > letters ? text.slice(0, letters - 1) + '\u2026' : text, x, y,
                        Math.min(room, 1e6));
    }

    drawLane(lane, top) {
      const {trace, colours} = this;
      const isInView = depth => top + (depth + 1) * ROW > 0 && top + depth * ROW < this.height;
      const rows = lane.rows.map((row, depth) => !depth || isInView(depth) ? this.barsOf(row) : []);
      this.fill(colours.rule, 0, top - ROW, this.width, 1);
      this.write(colours.ink, trace.title(lane.account), 4, top - ROW / 2, this.width - 8);
      rows.forEach((bars, depth) => {
        for (const {left, width, colour, isThin} of bars)
          this.fill(colour, left, top + depth * ROW, isThin || width < 2 ? width : width - 1,
                    ROW - 1);
      });
      /* Regions are pale wherever their lane was not running. */
      let idleFrom = 0;
      this.pen.globalAlpha = 0.6;
      for (const {left, width} of [...rows[0], {left: this.width, width: 0}]) {
        if (left > idleFrom)
          this.fill(colours.paper, idleFrom, top + ROW, left - idleFrom, (rows.length - 1) * ROW);
        idleFrom = left + width;
      }
      this.pen.globalAlpha = 1;
      rows.forEach((bars, depth) => {
        for (const {slice, left, width, isThin} of bars) {
          if (width > 28 && !isThin)
            this.write('#1d2430', trace.accounts[trace.field(slice, ACCOUNT)].name, left + 4,
                       top + (depth + 0.5) * ROW, width - 8);
          if (slice === this.chosen)
            this.pen.strokeRect(left + 0.5, top + depth * ROW + 0.5, width - 1, ROW - 2);
        }
      });
    }

    drawRuler() {
      const {trace, colours} = this;
      const scale = trace.tick || 1;
      const [size, unit] = trace.tick ? trace.unit((this.from + this.span) * scale) : [1, ''];
      const least = Math.max(this.span * scale * 110 / this.width, 1);
      const power = 10 ** Math.floor(Math.log10(least));
      const step = [1, 2, 5, 10].find(times => times * power >= least) * power;
      this.fill(colours.paper, 0, 0, this.width, RULER);
      for (let mark = Math.ceil(this.from * scale / step);; mark++) {
        const x = Math.floor(this.x(mark * step / scale));
        if (x >= this.width) break;
        const label = (mark * step / size).toLocaleString('en-US', {maximumFractionDigits: 9});
        this.fill(colours.rule, x, 0, 1, RULER);
        this.write(colours.soft, `${label} ${unit}`, x + 4, 10);
      }
      const {overruns} = trace;
      this.visible(overruns.length, at => trace.end(overruns[at]), at => trace.end(overruns[at]),
                   (at, left) => this.fill(colours.bad, left - 2, RULER - 12, 5, 10));
      const {gaps} = trace; /* each a start, an end and a title */
      this.visible(gaps.length, at => gaps[at][0], at => gaps[at][1], (at, left, width) => {
        this.pen.globalAlpha = width > 4 ? 0.25 : 1;
        for (let y = RULER; y < this.height; y += 8)
          this.fill(colours.doubt, left, y, width + 1, 4);
        this.pen.globalAlpha = 1;
        if (width > 60) this.write(colours.doubt, gaps[at][2], left + 4, RULER - 7, width - 8);
      });
    }

    draw() {
      const {canvas, trace} = this;
      const style = getComputedStyle(canvas);
      this.colours = Object.fromEntries(['ink', 'soft', 'rule', 'paper', 'doubt', 'bad'].map(
        name => [name, style.getPropertyValue(`--${name}`)]));
      this.height = Math.min(trace.height, Math.floor(0.7 * innerHeight));
      canvas.style.height = `${this.height}px`;
      canvas.nextSibling.style.height = `${trace.height - this.height}px`;
      this.width = Math.max(canvas.clientWidth, 1);
      canvas.width = this.width * devicePixelRatio;
      canvas.height = this.height * devicePixelRatio;
      this.colour = null; /* setting the size has reset the pen */
      this.pen.scale(devicePixelRatio, devicePixelRatio);
      this.pen.font = '12px system-ui, sans-serif';
      this.pen.strokeStyle = this.colours.ink;
      this.pen.textBaseline = 'middle';
      for (const lane of trace.lanes) {
        const top = lane.top - this.box.scrollTop;
        if (top + lane.rows.length * ROW > 0 && top - ROW < this.height) this.drawLane(lane, top);
      }
      this.drawRuler();
    }

    /* The slice under the pointer, or else one within two pixels of it. */
    sliceAt(x, y) {
      const {trace} = this;
      const down = y + this.box.scrollTop;
      const lane = trace.lanes[search(trace.lanes.length, at => trace.lanes[at].top > down) - 1];
      const row = y >= RULER && lane?.rows[Math.floor((down - lane.top) / ROW)] || [];
      const next = search(row.length, at => trace.end(row[at]) >= this.timeAt(x));
      return [row[next], row[next - 1]].find(slice => slice !== undefined &&
        this.x(trace.start(slice)) - 2 <= x && x <= this.x(trace.end(slice)) + 2);
    }

    gapsAt(x) {
      const {gaps} = this.trace;
      const first = search(gaps.length, at => gaps[at][1] >= this.timeAt(x - 3));
      const end = search(gaps.length, at => gaps[at][0] > this.timeAt(x + 3));
      const titles = gaps.slice(first, Math.min(end, first + 3)).map(gap => gap[2]);
      if (end - first > 3) titles.push(`and ${whole(end - first - 3)} more gaps`);
      return titles.map(title => element('div', title));
    }

    point(event) {
      const {tip} = this;
      const slice = this.sliceAt(event.offsetX, event.offsetY);
      tip.replaceChildren(...slice === undefined ? [] : this.trace.describe(slice),
                          ...this.gapsAt(event.offsetX));
      tip.hidden = !tip.firstChild;
      tip.style.left = '0';
      const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
      const fitsBelow = event.clientY + 16 + tip.offsetHeight < innerHeight;
      tip.style.left = `${Math.max(Math.min(event.clientX + 12, room), 0)}px`;
      tip.style.top = `${event.clientY + (fitsBelow ? 16 : -8 - tip.offsetHeight)}px`;
    }

    /* That one gets the keys while nothing has the focus. */
    isFirstInSight() {
      return this.box === [...document.querySelectorAll('.lanes')].find(box => {
        const {top, bottom} = box.getBoundingClientRect();
        return bottom > 0 && top < innerHeight;
      });
    }

    listen() {
      const {canvas} = this;
      const pan = share => this.show(this.from + share * this.span, this.span);
      const actions = {
        in: () => this.zoom(0.5), out: () => this.zoom(2), all: () => this.show(0, Infinity),
        left: () => pan(-0.2), right: () => pan(0.2),
        previous: () => this.step(-1), next: () => this.step(1)};
      const keys = {'+': 'in', '=': 'in', '-': 'out', Escape: 'all', ArrowLeft: 'left',
                    ArrowRight: 'right', p: 'previous', n: 'next'};
      for (const button of this.root.querySelectorAll('[data-do]')) {
        button.onclick = actions[button.dataset.do];
        button.disabled = /previous|next/.test(button.dataset.do) && !this.trace.overruns.length;
      }
      for (const article of this.root.querySelectorAll('[data-finding]'))
        article.firstChild.onclick = () => {
          this.showFinding(+article.dataset.finding);
          this.root.querySelector('.tools').scrollIntoView();
          canvas.focus({preventScroll: true});
        };
      addEventListener('keydown', event => {
        if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
        const {target} = event;
        if (!(target === document.body ? this.isFirstInSight() : this.root.contains(target))) return;
        event.preventDefault();
        actions[keys[event.key]]();
      });
      canvas.onwheel = event => {
        const pixels = event.deltaMode ? 30 : 1;
        event.preventDefault();
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
          pan(event.deltaX * pixels / this.width);
        else
          this.zoom(2 ** (event.deltaY * pixels / 240), event.offsetX / this.width);
      };
      canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        this.held = {x: event.clientX, y: event.clientY, from: this.from, top: this.box.scrollTop};
        this.point(event);
      };
      canvas.onpointermove = event => {
        const {held} = this;
        if (!held) return this.point(event);
        this.box.scrollTop = held.top + held.y - event.clientY;
        this.show(held.from + (held.x - event.clientX) / this.width * this.span, this.span);
      };
      canvas.onpointerup = canvas.onpointercancel = () => this.held = null;
      canvas.onpointerleave = event => this.tip.hidden ||= event.pointerType === 'mouse';
      canvas.ondblclick = event => {
        const slice = this.sliceAt(event.offsetX, event.offsetY);
        if (slice === undefined) return this.zoom(0.25, event.offsetX / this.width);
        const length = this.trace.field(slice, LENGTH);
        this.show(this.trace.start(slice) - length / 10, 1.2 * length);
      };
      this.box.onscroll = () => this.redraw();
      addEventListener('scroll', () => this.tip.hidden = true);
      addEventListener('resize', () => this.redraw());
      matchMedia('(prefers-color-scheme: dark)').onchange = () => this.redraw();
    }
  }

  for (const root of document.querySelectorAll('.trace')) root.view = new View(root);
})();
