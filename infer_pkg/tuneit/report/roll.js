// Drawing. All songs lie on one axis of bars, so they line up even if their tempos differ.

const GENRE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a6fd1", "#8c8c00"];
const ROLE_COLOURS = { melody: "#e0401f", chords: "#3b7dd8", bass: "#1f9d55", fills: "#d99a00", drums: "#8a8f98" };
const OTHER_COLOURS = ["#9b59d0", "#12a5b8", "#d65fa6", "#8f9a1b", "#a9743f", "#5a5fe0", "#56c596", "#6aa9c9", "#b58ee0", "#4f7a6a"];
const [GUTTER, HEAD, DRUM_LANE, AXIS] = [26, 30, 12, 14]; // in pixels

const genreColour = (index) => GENRE_COLOURS[index % GENRE_COLOURS.length];
const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** The first part in each role has that role's colour, and every other part one of its own. */
function partColours(parts) {
  let others = 0;
  const spare = () => OTHER_COLOURS[others++] ?? `hsl(${60 + ((others * 47) % 270)} 45% 55%)`;
  return parts.map(({ role }, index) => (parts.findIndex((part) => part.role === role) === index && ROLE_COLOURS[role]) || spare());
}

function barAt(song, seconds) {
  const { bars } = song;
  const bar = Math.min(Math.max(firstFrom(bars, seconds) - 1, 0), bars.length - 2);
  return bar + (seconds - bars[bar]) / (bars[bar + 1] - bars[bar] || 1);
}

function secondsAt(song, position) {
  const { bars } = song;
  const bar = Math.min(Math.floor(position), bars.length - 2);
  return bars[bar] + (position - bar) * (bars[bar + 1] - bars[bar]);
}

/** A cleared context in CSS pixels, as sharp as the screen allows. */
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

function drawPlayhead(pen, x, height) {
  pen.fillStyle = themeColour("ink");
  pen.fillRect(x - 1, 0, 2, height);
}

/** Bars between numbers, so that these are at least `gap` pixels apart. */
function barsBetweenNumbers(bars, width, gap) {
  return 2 ** Math.max(Math.ceil(Math.log2((bars * gap) / width)), 0);
}

/** Writes each label at its bar, unless it would run into the one before. */
function drawLabels(pen, labels, x, y, width) {
  let free = GUTTER;
  for (let n = Math.max(firstFrom(labels.bars, x.first + 1e-6) - 1, 0); x(labels.bars[n]) < width; n++) {
    const [left, size] = [Math.max(x(labels.bars[n]), GUTTER) + 3, pen.measureText(labels.names[n]).width];
    const isLeaving = x(labels.bars[n]) < GUTTER && x(labels.bars[n + 1]) < left + size;
    if (left < free || isLeaving) continue;
    pen.fillText(labels.names[n], left, y);
    free = left + size + 4;
  }
}

function drawRoll(canvas, song, view, position) {
  const { pen, width, height } = surface(canvas);
  const x = Object.assign((bar) => GUTTER + ((bar - view.first) / view.bars) * (width - GUTTER), { first: view.first });
  const row = (height - HEAD - DRUM_LANE) / (view.highest - view.lowest + 1);
  const y = (pitch) => HEAD + (view.highest - pitch) * row;
  const every = barsBetweenNumbers(view.bars, width, 40);
  const [line, faint] = [themeColour("line"), themeColour("faint")];
  const numbered = [];
  for (let bar = Math.ceil(view.first / every) * every; bar < view.first + view.bars; bar += every) numbered.push(bar);
  const octaves = [...Array(11).keys()].filter((octave) => 12 * octave >= view.lowest && 12 * octave <= view.highest);
  pen.fillStyle = line;
  for (const bar of numbered) pen.fillRect(x(bar), 0, 1, height);
  for (const octave of octaves) pen.fillRect(GUTTER, y(12 * octave) + row / 2, width, 1);

  const { from, to, pitch, part, program } = song.notes;
  const [first, stop] = [firstFrom(from, view.first - song.longest), firstFrom(from, view.first + view.bars)];
  for (const isMelody of [false, true]) {
    for (let note = first; note < stop; note++) {
      if ((song.parts[part[note]].role === "melody") !== isMelody) continue;
      pen.fillStyle = song.colours[part[note]];
      pen.globalAlpha = song.isHeard(note) ? 1 : 0.15;
      if (program[note] === DRUMS) pen.fillRect(x(from[note]), height - (pitch[note] < 37 ? 3 : pitch[note] < 41 ? 7 : 11), 2, 3);
      else pen.fillRect(x(from[note]), y(pitch[note]), Math.max(x(to[note]) - x(from[note]) - 1, 1), Math.max(row - 0.5, 1.5) + isMelody);
    }
  }
  pen.globalAlpha = 1;
  drawPlayhead(pen, x(position), height);
  pen.clearRect(0, 0, GUTTER - 1, height);
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = faint;
  for (const octave of octaves) pen.fillText(`C${octave - 1}`, 2, y(12 * octave) + row / 2 + 4);
  for (const bar of numbered) if (!song.sections.bars.some((start) => x(bar) - x(start) > -20 && x(bar) - x(start) < 30)) pen.fillText(bar + data.firstBar, x(bar) + 3, 11);
  pen.fillStyle = themeColour("ink");
  drawLabels(pen, song.chords, x, 25, width);
  pen.font = "bold 11px system-ui, sans-serif";
  pen.fillStyle = themeColour("accent");
  const starts = song.sections.bars.map((bar, n) => [bar, `${Math.round(bar) + data.firstBar} ${song.sections.names[n]}`]).filter(([bar]) => bar >= view.first);
  drawLabels(pen, { bars: starts.map(([bar]) => bar), names: starts.map(([, name]) => name) }, x, 11, width);
}

/** The whole song, with each phrase's genre probabilities stacked, and a frame around the bars in view. */
function drawGenres(canvas, song, view, totalBars, position) {
  const { pen, width, height } = surface(canvas);
  const [x, deep] = [(bar) => (bar / totalBars) * width, height - AXIS];
  for (const [start, end, ...odds] of song.phrases) {
    const [left, right] = [start, end].map((seconds) => Math.round(x(barAt(song, seconds))));
    let top = 0;
    odds.forEach((share, genre) => {
      pen.fillStyle = genreColour(genre);
      pen.fillRect(left, top, right - left, share * deep);
      top += share * deep;
    });
  }
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = themeColour("faint");
  for (let bar = 0; x(bar) < width - 24; bar += barsBetweenNumbers(totalBars, width, 48)) {
    pen.fillRect(x(bar), deep, 1, 5);
    pen.fillText(bar + data.firstBar, x(bar) + 3, height - 2);
  }
  Object.assign(pen, { strokeStyle: themeColour("ink"), lineWidth: 2 });
  pen.strokeRect(x(view.first) + 1, 1, Math.max(x(view.bars) - 2, 2), deep - 2);
  drawPlayhead(pen, x(position), deep);
}
