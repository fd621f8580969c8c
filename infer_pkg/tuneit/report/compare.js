// The comparison page's state and controls.

const data = JSON.parse(document.getElementById("data").textContent);
const { songs } = data;
const [playButton, seek, place, zoom] = ["play", "seek", "place", "zoom"].map((id) => document.getElementById(id));
const cards = [...document.querySelectorAll(".card")];
const choosers = [...document.querySelectorAll("[data-song]")];
const percent = (share) => `${Math.round(100 * share)}%`;

const view = { first: 0, bars: 8, lowest: 127, highest: 0 };
const totalBars = Math.max(...songs.map((song) => song.bars.length - 1));
let heard = 0;
let position = 0; // in bars
let frame = 0;
const player = new Player(() => moveTo(0));

function measure(song) {
  const { notes } = song;
  notes.from = notes.start.map((seconds) => barAt(song, seconds));
  notes.to = notes.end.map((seconds) => barAt(song, seconds));
  song.longest = 0;
  notes.pitch.forEach((pitch, note) => {
    if (notes.program[note] === DRUMS) return;
    song.longest = Math.max(song.longest, notes.to[note] - notes.from[note]);
    view.lowest = Math.min(view.lowest, pitch - 1);
    view.highest = Math.max(view.highest, pitch + 1);
  });
}

function label(card, song) {
  card.querySelector(".name").textContent = song.name;
  card.querySelector(".tracks").textContent = `Tracks: ${song.tracks.join(", ")}`;
  card.querySelector(".along").hidden = !song.genres.length;
  song.genres.forEach((genre, index) => {
    const swatch = Object.assign(document.createElement("span"), { className: "swatch" });
    swatch.style.background = genreColour(index);
    const mean = song.phrases.reduce((sum, phrase) => sum + phrase[2 + index], 0) / song.phrases.length;
    card.querySelector(".genres").append(swatch, `${genre} ${percent(mean)}`);
  });
}

function draw() {
  cancelAnimationFrame(frame);
  if (player.playing) {
    position = Math.min(barAt(songs[heard], player.time), totalBars);
    frame = requestAnimationFrame(draw);
  }
  view.bars = Math.min(Number(zoom.value), totalBars);
  view.first = Math.min(Math.max(position - view.bars / 4, 0), totalBars - view.bars);
  cards.forEach((card, index) => {
    drawRoll(card.querySelector(".roll"), songs[index], view, position);
    drawGenres(card.querySelector(".along"), songs[index], totalBars, position);
    card.classList.toggle("heard", index === heard);
    choosers[index].setAttribute("aria-pressed", index === heard);
  });
  seek.value = Math.floor(position);
  show(place, `bar ${Math.min(Math.floor(position) + 1, totalBars)} of ${totalBars}`);
  show(playButton, player.playing ? "Pause" : "Play");
}

function show(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function moveTo(bar, song = heard, playing = player.playing) {
  [position, heard] = [Math.min(Math.max(bar, 0), totalBars), song];
  if (playing) player.play(songs[heard].notes, secondsAt(songs[heard], position), secondsAt(songs[heard], totalBars) + 0.5);
  else player.stop();
  draw();
}

const toggle = () => moveTo(position < totalBars ? position : 0, heard, !player.playing);
const KEYS = {
  " ": toggle,
  a: () => moveTo(position, 0),
  b: () => moveTo(position, 1),
  arrowleft: () => moveTo(Math.round(position) - 1),
  arrowright: () => moveTo(Math.floor(position) + 1),
  home: () => moveTo(0),
};

songs.forEach((song, index) => {
  measure(song);
  label(cards[index], song);
  choosers[index].addEventListener("click", () => moveTo(position, index));
  const across = (event) => event.offsetX / event.target.clientWidth;
  cards[index].querySelector(".roll").addEventListener("click", (event) => moveTo(view.first + across(event) * view.bars, index));
  cards[index].querySelector(".along").addEventListener("click", (event) => moveTo(across(event) * totalBars, index));
});
document.title = `${songs[0].name} and ${songs[1].name}`;
document.getElementById("kept").textContent = `Melody kept ${percent(data.melodyKept)}, harmony kept ${percent(data.harmonyKept)}.`;
seek.max = totalBars;
zoom.value = innerWidth < 600 ? "4" : "16";
playButton.addEventListener("click", toggle);
seek.addEventListener("input", () => moveTo(Number(seek.value)));
zoom.addEventListener("change", draw);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  // A focused control keeps the keys that are its own.
  const isTaken = event.target === zoom || (event.key === " " && event.target.matches("button"));
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
draw();
