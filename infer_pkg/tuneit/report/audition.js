// The audition page.

const roll = document.querySelector(".roll");
let shown = null;

const choosers = songs.map((song, index) => {
  const button = element("button", { type: "button" }, ...(index < 10 ? [element("kbd", {}, index), " "] : []), song.side);
  button.addEventListener("click", () => hear(index));
  byId("takes").append(element("li", {}, button, element("code", {}, song.command)));
  return button;
});

function drawSongs() {
  if (shown !== heard) {
    shown = heard;
    show(document.querySelector(".side"), songs[heard].side);
    document.querySelector(".parts").replaceChildren(...partKey(songs[heard]));
    choosers.forEach((button, index) => (button.ariaPressed = index === heard));
    choosers[heard].parentElement.scrollIntoView({ block: "nearest" });
  }
  drawRoll(roll, songs[heard], view, position);
}

document.title = `${songs[0].name} in every style`;
show(document.querySelector("h1"), songs[0].name);
show(byId("passage"), data.passage);
steerWith(roll, () => heard);
const step = (by) => () => hear((heard + by + songs.length) % songs.length);
start({ arrowup: step(-1), arrowdown: step(1), ...songs.slice(0, 10).map((_, index) => () => hear(index)) });
