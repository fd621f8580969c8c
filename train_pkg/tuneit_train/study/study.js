// Builds the questions, and saves the answers as a file.

const study = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("questions");
const listener = crypto.getRandomValues(new Uint32Array(2)).join("-");
let sounding = null;
const player = new Player(release);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function release() {
  player.stop();
  sounding?.setAttribute("aria-pressed", false);
  sounding = null;
}

function clipButton(clip, text) {
  const button = element("button", { type: "button" }, text);
  button.setAttribute("aria-pressed", false);
  button.addEventListener("click", () => {
    const wasSounding = sounding === button;
    release();
    if (wasSounding) return;
    sounding = button;
    button.setAttribute("aria-pressed", true);
    player.play(clip, 0, study.seconds);
  });
  return button;
}

study.questions.forEach(({ clips }, number) => {
  const isPair = clips.length === 2;
  const prompt = isPair ? "How well does the second clip keep the melody of the first? 1 is poorly, 5 is fully." : "Which genre is this?";
  const buttons = clips.map((clip, index) => clipButton(clip, isPair ? ["Play the first", "Play the second"][index] : "Play"));
  const choices = (isPair ? study.ratings : study.choices).map((value) =>
    element("label", { className: "choice" }, element("input", { type: "radio", name: number, value, required: true }), value),
  );
  const legend = element("legend", {}, `${number + 1}. ${prompt}`);
  document.getElementById("save").before(element("fieldset", { className: "card" }, legend, element("div", { className: "controls" }, ...buttons), ...choices));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const file = new Blob([JSON.stringify({ study: study.id, listener, answers: [...new FormData(form).values()] })]);
  element("a", { href: URL.createObjectURL(file), download: `answers-${listener}.json` }).click();
  document.getElementById("status").textContent = "Saved to your downloads. Thank you.";
});
