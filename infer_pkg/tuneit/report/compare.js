// The comparison page.

const cards = [...document.querySelectorAll(".card")];
const choosers = [...document.querySelectorAll("[data-song]")];
const percent = (share) => `${Math.round(100 * share)}%`;

function drawSongs() {
  cards.forEach((card, index) => {
    drawRoll(card.querySelector(".roll"), songs[index], view, position);
    drawGenres(card.querySelector(".along"), songs[index], view, totalBars, position);
    card.classList.toggle("heard", index === heard);
    choosers[index].ariaPressed = index === heard;
  });
}

songs.forEach((song, index) => {
  const inCard = (selector) => cards[index].querySelector(selector);
  show(inCard(".side"), song.side);
  show(inCard(".name"), song.name);
  inCard(".parts").append(...partKey(song));
  song.genres.forEach((genre, column) => {
    const mean = song.phrases.reduce((sum, phrase) => sum + phrase[2 + column], 0) / song.phrases.length;
    inCard(".genres").append(swatch(genreColour(column)), `${genre} ${percent(mean)}`);
  });
  choosers[index].addEventListener("click", () => hear(index));
  steerWith(inCard(".roll"), () => index);
  inCard(".along").addEventListener("click", (event) => moveTo((event.offsetX / event.target.clientWidth) * totalBars));
});
document.title = `${songs[0].name} and ${songs[1].name}`;
// A transfer copies the melody that it found, so for one that figure would say nothing.
show(byId("kept"), `Harmony kept ${percent(data.harmonyKept)}${data.melodyKept === null ? "" : `, melody kept ${percent(data.melodyKept)}`}.`);
start({ a: () => hear(0), b: () => hear(1) });
