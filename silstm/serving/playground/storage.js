// The page's state over Back and reload. It stays in this tab, and ends with it.

const KEY = `silstm playground 1 ${location.pathname}`; // the number changes with what is saved

export function restore() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // the browser forbids storage
  }
}

export function saveOnLeaving(state) {
  const save = () => {
    try {
      sessionStorage.removeItem(KEY); // if the new state is too large, an older one must not return
      sessionStorage.setItem(KEY, JSON.stringify(state()));
    } catch {
      // The page works without it.
    }
  };
  window.addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save); // a phone may discard a hidden tab
}
