// Uploads a skill as soon as it is chosen.
const $ = (id) => document.getElementById(id);
const MOST_MB = 60;
const LITTER = /\/(\.git|node_modules|__pycache__)\//;

function upload(listing = "") {
  const [file] = $("skill-file").files;
  if (!file) return;
  if (file.size > MOST_MB * 2 ** 20) {
    $("fault").hidden = false;
    $("fault").lastChild.textContent = `That is over ${MOST_MB} MB. Choose only the skill's own folder.`;
    return $("upload").reset();
  }
  $("uploading").textContent = "Uploading…";
  $("upload").listing.value = listing;
  $("upload").submit();
}

$("skill-file")?.addEventListener("change", () => upload());

// The server's framework drops an upload's path, so a folder goes as one file, with a list of what is in it.
$("skill-folder")?.addEventListener("change", ({ target }) => {
  const files = [...target.files].filter((file) => !LITTER.test(file.webkitRelativePath));
  const joined = new DataTransfer();
  joined.items.add(new File(files, "folder"));
  $("skill-file").files = joined.files;
  upload(JSON.stringify(files.map((file) => [file.webkitRelativePath, file.size])));
});

addEventListener("pageshow", () => $("upload") && ($("upload").reset(), ($("uploading").textContent = "")));
document.addEventListener("click", ({ target }) => $(target.closest("[data-pick]")?.dataset.pick)?.click());
