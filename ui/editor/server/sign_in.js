// The sign-in that opened this page. All tabs share the cookies, which may be someone else's by now.

const RETRY_MS = 2000;

/** Send these with every call: the server refuses it once that sign-in has ended. */
export const signInHeaders = {
  "Retouche-Opened-By": globalThis.document?.cookie.match(/(?:^|; )retouche_sign_in=(\w+)/)?.[1] ?? "none",
};

let watching = false;
let leaving = false;

/** Goes to the sign-in page. Only once: each further call would cancel the way there and begin it again. */
export function signIn() {
  if (!leaving) location.replace("/sign-in");
  leaving = true;
}

/** Leaves for the sign-in page when the sign-in ends, so that its text does not stay on the screen. */
export function watchSignIn() {
  if (!watching) listen();
  watching = true;
}

function listen() {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/signed-in`);
  socket.onopen = check;
  socket.onclose = () => check().then(() => setTimeout(listen, RETRY_MS));
}

async function check() {
  const answer = await fetch("/api/v1/me", { headers: signInHeaders }).catch(() => null);
  if (answer?.status === 401) signIn();
}
