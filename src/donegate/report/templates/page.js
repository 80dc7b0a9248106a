// The page is whole without this. It adds the theme switch, the filters and the short lists.
const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});

for (const button of document.querySelectorAll("button.more")) {
  button.hidden = false;
  button.parentElement.classList.add("short");
  button.addEventListener("click", () => {
    button.parentElement.classList.remove("short");
    button.remove();
  });
}

const filters = document.getElementById("filters");
if (filters) {
  const [search, choice] = filters.children;
  const stories = [...document.querySelectorAll(".story")];
  const applyFilters = () => {
    const words = search.value.toLowerCase();
    for (const story of stories) {
      const { outcome, caught } = story.dataset;
      const chosen = choice.value === "caught" ? caught > 0 : ["", outcome].includes(choice.value);
      story.hidden = !chosen || !story.textContent.toLowerCase().includes(words);
    }
    document.getElementById("no-match").hidden = stories.some((story) => !story.hidden);
  };
  const reveal = (hash) => {
    const story = stories.find((each) => `#${each.id}` === hash);
    if (!story) return;
    search.value = choice.value = "";
    applyFilters();
    story.open = true;
    story.scrollIntoView();
  };
  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  addEventListener("click", (event) => reveal(event.target.hash));
  reveal(location.hash);
}
