// The place, the view and the controls that the comparison and the audition share.

const { songs } = data;
const view = { first: 0, bars: 8, lowest: 127, highest: 0, follows: true };
const totalBars = Math.max(...songs.map((song) => song.bars.length - 1));
const DRAG = 5; // pixels; a pointer that moves less has clicked
let heard = 0;
let position = 0; // in bars
let frame = 0;
const player = new Player(() => moveTo(0, heard, data.loops));

function prepare(song) {
  const { notes } = song;
  notes.from = notes.start.map((seconds) => barAt(song, seconds));
  notes.to = notes.end.map((seconds) => barAt(song, seconds));
  for (const labels of [song.chords, song.sections]) labels.bars = labels.seconds.map((seconds) => barAt(song, seconds));
  Object.assign(song, { longest: 0, colours: partColours(song.parts), muted: new Set(), soloed: new Set() });
  song.isHeard = (note) => (song.soloed.size ? song.soloed.has(notes.part[note]) : !song.muted.has(notes.part[note]));
  notes.pitch.forEach((pitch, note) => {
    if (notes.program[note] === DRUMS) return;
    song.longest = Math.max(song.longest, notes.to[note] - notes.from[note]);
    view.lowest = Math.min(view.lowest, pitch - 1);
    view.highest = Math.max(view.highest, pitch + 1);
  });
}

/** Each part's colour and name, with its mute and solo. */
function partKey(song) {
  const toggleButton = (letter, action, chosen, index) => {
    const button = element("button", { type: "button", title: action, ariaLabel: `${action} ${song.parts[index].name}`, ariaPressed: chosen.has(index) }, letter);
    button.addEventListener("click", () => {
      if (!chosen.delete(index)) chosen.add(index);
      button.ariaPressed = chosen.has(index);
      resume();
    });
    return button;
  };
  return song.parts.map(({ name }, index) =>
    element("li", {}, swatch(song.colours[index]), name, toggleButton("M", "Mute", song.muted, index), toggleButton("S", "Solo", song.soloed, index)),
  );
}

function swatch(colour) {
  return element("span", { className: "swatch", style: `background: ${colour}` });
}

function draw() {
  cancelAnimationFrame(frame);
  if (player.playing) {
    position = Math.min(barAt(songs[heard], player.time), totalBars);
    frame = requestAnimationFrame(draw);
  }
  view.bars = Math.min(Number(byId("zoom").value), totalBars);
  view.first = Math.min(Math.max(view.follows ? position - view.bars / 4 : view.first, 0), totalBars - view.bars);
  drawSongs();
  if (!byId("bar").dataset.typing) byId("bar").value = Math.min(Math.floor(position + 1e-6), totalBars - 1) + data.firstBar;
  show(byId("elapsed"), [position, totalBars].map((bar) => clock(Math.max(secondsAt(songs[heard], bar), 0))).join(" / "));
  show(byId("play"), player.playing ? "Pause" : "Play");
}

function resume(playing = player.playing) {
  const song = songs[heard];
  if (playing) player.play(song.notes, secondsAt(song, position), secondsAt(song, totalBars) + (data.loops ? 0 : 0.5), song.isHeard);
  else player.stop();
  draw();
}

function moveTo(bar, song = heard, playing = player.playing) {
  [position, heard, view.follows] = [Math.min(Math.max(bar, 0), totalBars), song, true];
  resume(playing);
}

const hear = (song) => moveTo(position < totalBars ? position : 0, song, true);
const toggle = () => moveTo(position < totalBars ? position : 0, heard, !player.playing);

/** Dragging a roll pans it, and a click moves to that place in the song that `songOf` gives. */
function steerWith(roll, songOf) {
  let grip = null;
  const barsIn = (pixels) => (pixels / (roll.clientWidth - GUTTER)) * view.bars;
  roll.addEventListener("pointerdown", (event) => {
    grip = { x: event.clientX, first: view.first, moved: false };
    roll.setPointerCapture(event.pointerId);
  });
  roll.addEventListener("pointermove", (event) => {
    if (!grip || !(grip.moved ||= Math.abs(event.clientX - grip.x) > DRAG)) return;
    Object.assign(view, { follows: false, first: grip.first + barsIn(grip.x - event.clientX) });
    draw();
  });
  roll.addEventListener("pointerup", (event) => {
    if (grip && !grip.moved) moveTo(view.first + barsIn(event.offsetX - GUTTER), songOf());
    grip = null;
  });
  roll.addEventListener("pointercancel", () => (grip = null));
}

/** Sets the controls going. `ownKeys` are the page's shortcuts. */
function start(ownKeys) {
  const bar = byId("bar");
  const keys = {
    " ": toggle,
    arrowleft: () => moveTo(Math.round(position) - 1),
    arrowright: () => moveTo(Math.floor(position + 1e-6) + 1),
    home: () => moveTo(0),
    ...ownKeys,
  };
  const actionOf = (event) => {
    const isTyping = event.target === bar && /^\d$/.test(event.key);
    return isTyping || event.ctrlKey || event.metaKey || event.altKey ? null : keys[event.key.toLowerCase()];
  };
  // Shortcuts come before the focused control, which Enter still works. Firefox clicks a button as Space comes up.
  addEventListener("keyup", (event) => actionOf(event) && event.preventDefault());
  addEventListener("keydown", (event) => {
    if (!actionOf(event)) return;
    event.preventDefault();
    delete bar.dataset.typing;
    actionOf(event)();
  });
  Object.assign(bar, { min: data.firstBar, max: data.firstBar + totalBars - 1 });
  show(byId("last"), `of ${bar.max}`);
  bar.addEventListener("focus", () => {
    bar.dataset.typing = true;
    bar.select();
  });
  bar.addEventListener("input", () => (bar.dataset.typing = true));
  bar.addEventListener("blur", () => delete bar.dataset.typing);
  bar.addEventListener("change", () => {
    delete bar.dataset.typing;
    moveTo(bar.value === "" ? position : Math.min(Math.floor(bar.value), bar.max) - data.firstBar);
  });
  byId("zoom").value = innerWidth < 600 ? "4" : "16";
  byId("zoom").addEventListener("change", draw);
  byId("play").addEventListener("click", toggle);
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
}

songs.forEach(prepare);
