// Calls to the server. Every failure becomes an error with a message fit to show.

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(message, status, body = {}) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api${path}`, options);
  } catch {
    throw new ApiError("The server does not answer. Is qg serve still running?", 0);
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const fallback = `The server failed (${response.status}). Its terminal shows why.`;
  throw new ApiError(body.detail ?? fallback, response.status, body);
}

export const get = async (path) => (await request(path)).json();

export async function send(method, path, content = {}, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(content), ...options })).json();
}
