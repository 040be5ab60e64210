// How the parts of the console hear of each other, and how they pace their work.

const bus = new EventTarget();

export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));

/** Listen to events (their names separated by spaces) until `signal` aborts. */
export function on(names, listener, signal) {
  for (const name of names.split(" "))
    bus.addEventListener(name, (event) => listener(event.detail), { signal });
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function every(seconds, work, signal) {
  const timer = setInterval(work, seconds * 1000);
  signal?.addEventListener("abort", () => clearInterval(timer));
}

/** Runs `work` one call at a time, resting in between. Calls that come meanwhile become one more run. */
export function paced(work, rest = 0, signal = null) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted && !signal?.aborted) {
        wanted = false;
        await work();
        if (rest) await sleep(rest);
      }
    } finally {
      running = false;
    }
  };
}
