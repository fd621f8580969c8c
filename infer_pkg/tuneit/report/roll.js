// Drawing. Both songs lie on one axis of bars, so they line up even if their tempos differ.

const GENRE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

const genreColour = (index) => GENRE_COLOURS[index % GENRE_COLOURS.length];
const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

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

function drawRoll(canvas, song, view, position) {
  const { pen, width, height } = surface(canvas);
  const x = (bar) => ((bar - view.first) / view.bars) * width;
  const row = (height - 16) / (view.highest - view.lowest + 1);
  const every = 2 ** Math.max(Math.ceil(Math.log2((view.bars * 40) / width)), 0);
  const [line, faint] = [themeColour("line"), themeColour("faint")];
  pen.font = "11px system-ui, sans-serif";
  for (let bar = Math.ceil(view.first / every) * every; bar < view.first + view.bars; bar += every) {
    pen.fillStyle = line;
    pen.fillRect(x(bar), 0, 1, height);
    pen.fillStyle = faint;
    pen.fillText(bar + 1, x(bar) + 4, 11);
  }
  const { from, to, pitch, melody, program } = song.notes;
  const [first, stop] = [firstFrom(from, view.first - song.longest), firstFrom(from, view.first + view.bars)];
  for (const isMelody of [0, 1]) {
    pen.fillStyle = themeColour(isMelody ? "melody" : "other");
    const thickness = Math.max(row - 0.5, 1.5) + isMelody;
    for (let note = first; note < stop; note++) {
      if (melody[note] !== isMelody || program[note] === DRUMS) continue;
      pen.fillRect(x(from[note]), 14 + (view.highest - pitch[note]) * row, Math.max(x(to[note]) - x(from[note]) - 1, 1), thickness);
    }
  }
  drawPlayhead(pen, x(position), height);
}

/** The whole song, with each phrase's genre probabilities stacked. */
function drawGenres(canvas, song, totalBars, position) {
  const { pen, width, height } = surface(canvas);
  for (const [start, end, ...odds] of song.phrases) {
    const [left, right] = [start, end].map((seconds) => Math.round((barAt(song, seconds) / totalBars) * width));
    let top = 0;
    odds.forEach((share, genre) => {
      pen.fillStyle = genreColour(genre);
      pen.fillRect(left, top, right - left, share * height);
      top += share * height;
    });
  }
  drawPlayhead(pen, (position / totalBars) * width, height);
}
