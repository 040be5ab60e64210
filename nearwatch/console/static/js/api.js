// The server's HTTP API, and who is signed in to it.

export const session = { user: null, csrf: null, simulated: false, has_password: false };

export const hasRole = (...roles) => roles.includes(session.user.role);

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1) + (/[.?!]$/.test(detail) ? "" : "."));
    this.status = status; // 0: no answer
  }
}

/** A tag for paths, which escapes what is put into them: path`/api/users/${name}`. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

export function address(where, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, given]) =>
    [given]
      .flat()
      .flatMap((value) => (value === null || value === undefined || value === "" ? [] : [[name, value]])),
  );
  return pairs.length ? `${where}?${new URLSearchParams(pairs)}` : where;
}

/** Start again at the sign-in page. Loading it anew leaves nothing of this session in memory. */
export function leave(why) {
  sessionStorage.setItem("left", why);
  location.reload();
}

async function request(method, url, body) {
  const headers = {};
  if (method !== "GET" && session.csrf) headers["X-CSRF-Token"] = session.csrf;
  if (body !== undefined) headers["Content-Type"] = "application/json";
  let response;
  try {
    response = await fetch(url, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
  } catch {
    throw new ApiError(0, "the server cannot be reached");
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401 && session.user) leave("ended");
  // A proxy's error page is not JSON.
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, String(detail ?? `the server answered with status ${response.status}`));
}

export const get = (where, query) => request("GET", address(where, query));
export const post = (where, body, query) => request("POST", address(where, query), body);
export const put = (where, body) => request("PUT", where, body);
export const remove = (where, query) => request("DELETE", address(where, query));
