// The backend's REST routes. A failure throws an Error whose message is fit to show.

async function call(method, path, body) {
  let response, answer;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      headers: body && { "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    answer = await response.json();
  } catch {
    throw new Error("Retouche does not answer.");
  }
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

export const memories = async () => (await call("GET", "memories")).memories;
export const models = async () => (await call("GET", "models")).models;
export const createMemory = (memory) => call("POST", "memories", memory);
export const confirm = (unit) => call("POST", "units", unit);
export const demo = () => call("GET", "demo");
export const loadDemo = () => call("POST", "demo");
