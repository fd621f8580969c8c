"use strict";
// The sounds. They are plain, but each family of instruments can be told from the others.

const DRUMS = 128;
const CEILING = 0.97;
// `bright` is the filter's cutoff in overtones, at the attack and later on. `decay` is in seconds.
const TIMBRES = {
  keys: { overtones: [1, 0.45, 0.3, 0.2, 0.12, 0.08, 0.04], attack: 0.004, decay: 0.7, release: 0.04 },
  guitar: { overtones: [0.6, 0.6, 0.5, 0.4, 0.1, 0.3, 0.25, 0.2, 0.15, 0.1], attack: 0.002, decay: 0.35, release: 0.02, bright: [14, 3] },
  bass: { overtones: [1.6, 0.7, 0.15], attack: 0.01, decay: 1.6, release: 0.02, bright: [4, 1.6] },
  pad: { overtones: [0.4, 0.45, 0.1, 0.25, 0.04, 0.08], attack: 0.35, decay: 30, release: 0.15 },
  lead: { overtones: [0.8, 0.04, 0.5, 0.03, 0.32, 0.02, 0.22, 0, 0.15, 0, 0.1], attack: 0.025, decay: 30, release: 0.03, vibrato: true },
};
// Each family holds for the General MIDI programs below its limit.
const FAMILIES = [[16, "keys"], [21, "pad"], [24, "lead"], [32, "guitar"], [40, "bass"], [43, "lead"], [44, "bass"], [45, "pad"], [47, "guitar"], [48, "bass"], [56, "pad"], [88, "lead"], [104, "pad"], [109, "guitar"], [112, "lead"], [DRUMS, "keys"]];
// A drum is a tone that falls from one frequency to another, a band of noise, or both.
const KIT = [
  { pitches: [35, 36], tone: [150, 48], decay: 0.09, level: 1.8 },
  { pitches: [38, 39, 40], tone: [230, 170], noise: 2200, decay: 0.05, level: 0.9 },
  { pitches: [37, 75, 76, 77, 56], tone: [900, 800], decay: 0.015, level: 0.7 },
  { pitches: [41, 43, 45], tone: [140, 85], decay: 0.12, level: 1.1 },
  { pitches: [47, 48, 50, 60, 61, 62, 63, 64], tone: [260, 180], decay: 0.08, level: 0.9 },
  { pitches: [46, 51, 53, 59], noise: 7000, decay: 0.17, level: 0.6 },
  { pitches: [49, 52, 55, 57], noise: 5000, decay: 0.45, level: 0.9 },
];
const HI_HAT = { noise: 9500, decay: 0.022, level: 1.4 };

class Synth {
  constructor(context) {
    this.context = context;
    // However many notes sound, the curve at the end cannot pass its ceiling.
    const curve = Float32Array.from({ length: 2049 }, (_, n) => CEILING * Math.tanh((n / 1024 - 1) * 3));
    this.input = new DynamicsCompressorNode(context, { threshold: -14, ratio: 8 });
    this.output = this.input.connect(new GainNode(context, { gain: 0.3 })).connect(new WaveShaperNode(context, { curve }));
    this.output.connect(context.destination);
    const wave = ({ overtones }) => new PeriodicWave(context, { imag: [0, ...overtones], disableNormalization: true });
    this.waves = new Map(Object.values(TIMBRES).map((timbre) => [timbre, wave(timbre)]));
    this.noise = new AudioBuffer({ length: context.sampleRate, sampleRate: context.sampleRate });
    this.noise.copyToChannel(Float32Array.from({ length: context.sampleRate }, () => 2 * Math.random() - 1), 0);
    this.wobble = new OscillatorNode(context, { frequency: 5.5 });
    this.vibrato = this.wobble.connect(new GainNode(context, { gain: 12 }));
    this.wobble.start();
  }

  /** A channel for one stretch of playing, which can be faded out as a whole. */
  bus() {
    const bus = new GainNode(this.context, { gain: 0.2 });
    bus.connect(this.input);
    return bus;
  }

  /** Times are the context's. Returns the note's sources, and when it has died away. */
  sound(bus, { pitch, velocity, program }, start, end) {
    const envelope = new GainNode(this.context, { gain: 0 });
    envelope.connect(bus);
    const isDrum = program === DRUMS;
    const shape = isDrum ? (KIT.find(({ pitches }) => pitches.includes(pitch)) ?? HI_HAT) : TIMBRES[FAMILIES.find(([limit]) => program < limit)[1]];
    const sources = isDrum ? this.#drum(shape, envelope, start) : [this.#tone(shape, pitch, envelope, start)];
    const peak = start + Math.min(shape.attack ?? 0.001, (end - start) / 2);
    envelope.gain.setValueAtTime(0, start);
    envelope.gain.linearRampToValueAtTime((shape.level ?? 1) * (velocity / 127) ** 2, peak);
    envelope.gain.setTargetAtTime(0, peak, shape.decay);
    if (!isDrum) envelope.gain.setTargetAtTime(0, end, shape.release);
    const silent = isDrum ? start + 5 * shape.decay : end + 5 * shape.release;
    for (const source of sources) {
      source.start(start);
      source.stop(silent);
    }
    return { sources, silent };
  }

  #tone(timbre, pitch, envelope, start) {
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    const source = new OscillatorNode(this.context, { periodicWave: this.waves.get(timbre), frequency });
    if (timbre.vibrato) {
      this.vibrato.connect(source.detune);
      source.onended = () => this.vibrato.disconnect(source.detune);
    }
    if (!timbre.bright) {
      source.connect(envelope);
      return source;
    }
    const [open, closed] = timbre.bright.map((overtone) => Math.min(overtone * frequency, 16000));
    const filter = new BiquadFilterNode(this.context, { frequency: open });
    filter.frequency.setTargetAtTime(closed, start, 0.12);
    source.connect(filter).connect(envelope);
    return source;
  }

  #drum({ tone, noise }, envelope, start) {
    const sources = [];
    if (tone) {
      sources.push(new OscillatorNode(this.context, { frequency: tone[0] }));
      sources[0].frequency.setTargetAtTime(tone[1], start, 0.025);
      sources[0].connect(envelope);
    }
    if (noise) {
      sources.push(new AudioBufferSourceNode(this.context, { buffer: this.noise, loop: true }));
      sources.at(-1).connect(new BiquadFilterNode(this.context, { type: "bandpass", frequency: noise, Q: 0.8 })).connect(envelope);
    }
    return sources;
  }
}
