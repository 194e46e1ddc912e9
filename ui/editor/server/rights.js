// What the key in use may change, so that the page offers nothing that the server would refuse.

let identity = { admin: true, grants: [] };

/** `me` is the server's answer to GET /me. */
export const learnRights = (me) => void (identity = me);

export const isAdmin = () => identity.admin;

/** The names that a key other than an administrator's may write to. `holding` is "memory" or "glossary". */
export const granted = (holding) =>
  identity.grants.filter((grant) => grant.holding === holding && grant.right === "write").map(({ name }) => name);

export const mayWrite = (name, holding = "memory") => isAdmin() || granted(holding).includes(name);

export const mayWriteAny = (holding = "memory") => isAdmin() || granted(holding).length > 0;
