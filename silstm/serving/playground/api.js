// Calls to the server. Every failure becomes a Problem whose message a user can act on.

const PATIENCE_SECONDS = 10;

export class Problem extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A header holds bytes, and the server reads them as UTF-8.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

export async function call(method, path, token, body) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${asBytes(token)}`;
  const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
  let response, text;
  try {
    response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) });
    text = await response.text();
  } catch {
    throw new Problem(
      signal.aborted
        ? `The server did not answer in ${PATIENCE_SECONDS} seconds. Try again.`
        : "The server cannot be reached. Check that it is running, and try again.",
    );
  }
  const { ok, status } = response;
  if (status === 204) return null;
  if (status === 401) {
    const message = token ? "The server refused this token." : "This server needs its token.";
    throw new Problem(message, status);
  }
  const answer = parsed(text);
  if (ok && answer) return answer;
  if (typeof answer?.error === "string") {
    throw new Problem(`The server refused this: ${answer.error}`, status);
  }
  throw new Problem(
    `The answer (status ${status}) is not from the server. A proxy may be failing; try again.`,
  );
}

export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
