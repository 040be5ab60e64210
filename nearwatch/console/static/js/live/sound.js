// Optional chimes: more notes for a graver alert, and falling ones for a lost connection.

import { emit } from "../events.js";
import { prefer, preference } from "../preferences.js";

const NOTES = { info: [660], warning: [660, 880], critical: [880, 1175, 880, 1175], lost: [520, 390, 260] };
const NOTE_SECONDS = 0.18;

let audio = null;
let busyUntil = 0;

export const soundIsOn = () => preference("sound", false);

/** After a page loads, browsers play nothing until it has been clicked or typed in. */
export const soundIsBlocked = () => soundIsOn() && navigator.userActivation?.hasBeenActive === false;

export function chime(name) {
  if (!soundIsOn() || soundIsBlocked()) return;
  audio ??= new AudioContext();
  audio.resume();
  if (audio.currentTime < busyUntil && name !== "lost") return;
  NOTES[name].forEach((frequency, index) => {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.25, start).exponentialRampToValueAtTime(0.001, start + 2 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_SECONDS);
    busyUntil = start + NOTE_SECONDS;
  });
}

export function switchSound() {
  prefer("sound", !soundIsOn());
  chime("info");
  emit("sound");
}

for (const name of ["click", "keyup"]) addEventListener(name, () => emit("sound"), { once: true });
