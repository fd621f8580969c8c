// Plays songs through the synthesiser.

const LOOK_AHEAD = 0.4; // seconds
const HIDDEN_LOOK_AHEAD = 1.5; // a background tab's timers fire only once a second
const MOST_VOICES = 128;

/** The index of the first of the sorted values that is not below `value`. */
function firstFrom(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Plays columns of notes. It schedules only a moment ahead, so a song's length costs nothing. */
class Player {
  playing = false;

  constructor(onEnd) {
    this.onEnd = onEnd;
  }

  /** Seconds into the notes being played. */
  get time() {
    return this.context.currentTime - this.origin;
  }

  /** `isHeard` says which notes, by their index, are not muted. */
  play(notes, from, until, isHeard = () => true) {
    this.stop();
    // Browsers allow sound only after a click or a key, so the context is made at the first one.
    this.context ??= new AudioContext();
    this.synth ??= new Synth(this.context);
    this.context.resume();
    Object.assign(this, { notes, until, isHeard, bus: this.synth.bus(), playing: true, origin: this.context.currentTime - from, ringing: [] });
    this.next = firstFrom(notes.start, from - 0.03);
    for (let note = 0; note < this.next; note++) {
      if (notes.held[note] > from + 0.1 && notes.program[note] !== DRUMS) this.#sound(note, from);
    }
    this.timer = setInterval(() => this.#schedule(), 50);
    this.#schedule();
  }

  stop() {
    if (!this.playing) return;
    this.playing = false;
    clearInterval(this.timer);
    const bus = this.bus;
    bus.gain.setTargetAtTime(0, this.context.currentTime, 0.02);
    for (const source of this.ringing.flatMap((voice) => voice.sources)) source.stop(this.context.currentTime + 0.15);
    setTimeout(() => bus.disconnect(), 200);
  }

  #schedule() {
    const now = this.time;
    if (now >= this.until) {
      this.stop();
      this.onEnd();
      return;
    }
    this.ringing = this.ringing.filter((voice) => voice.silent > this.context.currentTime);
    const horizon = Math.min(now + (document.hidden ? HIDDEN_LOOK_AHEAD : LOOK_AHEAD), this.until);
    for (; this.notes.start[this.next] < horizon; this.next++) this.#sound(this.next, now);
  }

  #sound(note, earliest) {
    const { notes, origin } = this;
    const start = origin + Math.max(notes.start[note], earliest);
    if (!this.isHeard(note) || this.ringing.filter((voice) => voice.start <= start && voice.silent > start).length >= MOST_VOICES) return;
    const played = { pitch: notes.pitch[note], velocity: notes.velocity[note], program: notes.program[note] };
    this.ringing.push({ start, ...this.synth.sound(this.bus, played, start, Math.max(origin + notes.held[note], start + 0.05)) });
  }
}
