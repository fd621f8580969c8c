"use strict";

const DRUMS = 128;
const LOOK_AHEAD = 0.4; // seconds
const HIDDEN_LOOK_AHEAD = 1.5; // a background tab's timers fire only once a second
const MOST_VOICES = 96;
// Overtones, attack and decay for the General MIDI programs below each limit.
const TIMBRES = [
  { below: 32, overtones: [1, 0.45, 0.22, 0.12, 0.06, 0.03], attack: 0.005, decay: 0.9 },
  { below: 40, overtones: [1.3, 0.7, 0.3, 0.12], attack: 0.008, decay: 0.8 },
  { below: 72, overtones: [0.7, 0.45, 0.3, 0.2, 0.12, 0.08, 0.05], attack: 0.03, decay: 6 },
  { below: DRUMS + 1, overtones: [0.9, 0.2, 0.1, 0.03], attack: 0.025, decay: 6 },
];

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

  play(notes, from, until) {
    this.stop();
    this.#wake();
    this.bus = new GainNode(this.context, { gain: 0.22 });
    this.bus.connect(this.output);
    Object.assign(this, { notes, until, playing: true, origin: this.context.currentTime - from, ringing: [] });
    this.next = firstFrom(notes.start, from);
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
    for (const voice of this.ringing) voice.source.stop(this.context.currentTime + 0.15);
    setTimeout(() => bus.disconnect(), 200);
  }

  /** Browsers allow sound only after a click or a key, so the context is made at the first one. */
  #wake() {
    if (!this.context) {
      const context = (this.context = new AudioContext());
      this.output = new DynamicsCompressorNode(context);
      this.output.connect(context.destination);
      this.waves = TIMBRES.map(({ overtones }) => new PeriodicWave(context, { imag: [0, ...overtones], disableNormalization: true }));
      this.noise = new AudioBuffer({ length: context.sampleRate, sampleRate: context.sampleRate });
      this.noise.copyToChannel(Float32Array.from({ length: context.sampleRate }, () => Math.random() - 0.5), 0);
    }
    this.context.resume();
  }

  #schedule() {
    const now = this.time;
    if (now >= this.until) {
      this.stop();
      this.onEnd();
      return;
    }
    this.ringing = this.ringing.filter((voice) => voice.end > now);
    const horizon = Math.min(now + (document.hidden ? HIDDEN_LOOK_AHEAD : LOOK_AHEAD), this.until);
    for (; this.notes.start[this.next] < horizon; this.next++) this.#sound(this.next, now);
  }

  #sound(note, earliest) {
    if (this.ringing.length >= MOST_VOICES) return;
    const { context, notes, origin } = this;
    const [pitch, program] = [notes.pitch[note], notes.program[note]];
    const start = Math.max(notes.start[note], earliest);
    const timbre = TIMBRES.findIndex(({ below }) => program < below);
    let { attack, decay } = TIMBRES[timbre];
    let end = Math.max(notes.held[note], start + 0.05);
    let source;
    if (program === DRUMS) {
      [attack, decay, end] = [0.002, 0.04, start + 0.15];
      const isKick = pitch < 37;
      source = isKick ? new OscillatorNode(context, { frequency: 60 }) : new AudioBufferSourceNode(context, { buffer: this.noise, playbackRate: pitch < 42 ? 0.3 : 1 });
    } else {
      source = new OscillatorNode(context, { periodicWave: this.waves[timbre], frequency: 440 * 2 ** ((pitch - 69) / 12) });
    }
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, origin + start);
    envelope.gain.linearRampToValueAtTime((notes.velocity[note] / 127) ** 2, origin + start + attack);
    envelope.gain.setTargetAtTime(0, origin + start + attack, decay);
    envelope.gain.setTargetAtTime(0, origin + end, 0.03);
    source.connect(envelope).connect(this.bus);
    source.start(origin + start);
    source.stop(origin + end + 0.2);
    this.ringing.push({ source, end: end + 0.2 });
  }
}
