// The flame graphs of write_page.c. Names only ever become text, and never markup.
const BAR_HEIGHT = 20;

// Each frame gets its depth, its weight with its callees, and where it starts within the whole.
function readFrames({names, labels, frames: numbers}) {
  const all = {name: 'all', own: 0, weight: 0, samples: 0, depth: 0, start: 0, callees: []};
  const frames = [all];
  for (let at = 0; at < numbers.length; at += 4) {
    const [number, name, own, samples] = numbers.slice(at, at + 4);
    const caller = frames[number + 1];
    frames.push({name: names[name], label: labels[name], caller, own, weight: own, samples,
                 depth: caller.depth + 1, callees: []});
    caller.callees.push(frames.at(-1));
  }
  for (const frame of frames.slice(1).reverse()) {
    frame.caller.weight += frame.weight;
    frame.caller.samples += frame.samples;
  }
  for (const frame of frames) {
    let start = frame.start;
    for (const callee of frame.callees) {
      callee.start = start;
      start += callee.weight;
    }
  }
  return frames;
}

function hueOf(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return 8 + hash % 44;
}

function showFlameGraph(graph) {
  const [bars, detail, search, found, reset] =
    ['.bars', '.detail', 'input', '.found', '.reset'].map(part => graph.querySelector(part));
  const frames = readFrames(JSON.parse(graph.dataset.tree));
  const all = frames[0];
  const percent = weight => (100 * weight / all.weight).toFixed(2) + '%';
  let zoomed = all;

  function describe(frame) {
    detail.textContent = `${percent(frame.weight)} total, ${percent(frame.own)} self, ` +
      `${frame.samples.toLocaleString('en')} ${graph.dataset.unit}: ${frame.label || frame.name}`;
  }

  function barOf(frame, left, width) {
    const bar = document.createElement('button');
    bar.textContent = width * bars.clientWidth > 24 ? frame.label || frame.name : '';
    bar.title = frame.name;
    bar.classList.toggle('special', frame === all || frame.name.startsWith('['));
    bar.classList.toggle('caller', frame.depth < zoomed.depth);
    bar.classList.toggle('match', Boolean(frame.matches));
    bar.style.cssText = `left:${100 * left}%;width:${100 * width}%;` +
      `top:${frame.depth * BAR_HEIGHT}px;--hue:${hueOf(frame.name)}`;
    bar.onclick = () => zoom(frame);
    bar.onmouseenter = bar.onfocus = () => describe(frame);
    return frame.bar = bar;
  }

  // Bars under a pixel wide are left out until a zoom widens them.
  function draw() {
    const least = zoomed.weight / Math.max(bars.clientWidth, 1);
    const made = [];
    const shown = [zoomed];
    for (let frame = zoomed.caller; frame; frame = frame.caller) made.unshift(barOf(frame, 0, 1));
    for (const frame of shown) {
      made.push(barOf(frame, (frame.start - zoomed.start) / zoomed.weight,
                      frame.weight / zoomed.weight));
      for (const callee of frame.callees) if (callee.weight >= least) shown.push(callee);
    }
    bars.replaceChildren();
    for (const bar of made) bars.append(bar);
    bars.style.height = (shown.at(-1).depth + 1) * BAR_HEIGHT + 'px';
    reset.disabled = zoomed === all;
    describe(zoomed);
  }

  function zoom(frame) {
    zoomed = frame;
    draw();
    frame.bar.focus({preventScroll: true});
  }

  // A match below another is within that one's share already.
  function find() {
    const wanted = search.value.trim().toLowerCase();
    let weight = 0;
    for (const frame of frames.slice(1)) {
      frame.matches = wanted !== '' && frame.name.toLowerCase().includes(wanted);
      frame.covered = frame.matches || frame.caller.covered;
      if (frame.covered) weight += frame.own;
    }
    graph.classList.toggle('searching', wanted !== '');
    found.textContent = !wanted ? '' : weight ? `${percent(weight)} with callees` : 'No match';
    draw();
  }

  search.oninput = find;
  reset.onclick = () => zoom(all);
  bars.onmouseleave = () => describe(zoomed);
  bars.onkeydown = event => event.key === 'Escape' && zoom(all);
  addEventListener('resize', draw);
  find();
}

document.querySelectorAll('.flame').forEach(showFlameGraph);
