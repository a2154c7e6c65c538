const STORAGE_KEY = "assay-theme";
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(STORAGE_KEY) ?? "system";

/** Switches between light and dark. Arriving at the system's own choice follows the system again. */
export function toggleTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === opposite ? "system" : opposite;
  localStorage.setItem(STORAGE_KEY, dataset.theme);
}
