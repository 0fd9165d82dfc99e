// Files from a drop or from the file dialog. One that came in a folder is named by its path.

/** @param {File} file @param {string} path */
const at = (file, path) => (path.includes("/") ? new File([file], path) : file);

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function within(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [at(file, entry.fullPath.slice(1))];
  }
  const [reader, found] = [/** @type {FileSystemDirectoryEntry} */ (entry).createReader(), /** @type {File[][]} */ ([])];
  // A folder gives its entries a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(within))));
  }
}

/** A drop must be read before its event ends. @param {DataTransfer | HTMLInputElement} source */
export async function filesOf(source) {
  const entries = source instanceof DataTransfer ? Array.from(source.items, (item) => item.webkitGetAsEntry()) : [];
  const files = entries.some((entry) => entry?.isDirectory)
    ? (await Promise.all(entries.map((entry) => (entry ? within(entry) : [])))).flat()
    : Array.from(source.files ?? [], (file) => at(file, file.webkitRelativePath));
  return files.filter((file) => !file.name.includes("/."));
}
