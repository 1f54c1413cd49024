const BLOCK_ITEMS = 512;

/** Writes the items a block at a time. `write` also gets the index of the block's first item. */
export function joinBlocks<T>(
  items: readonly T[],
  write: (block: T[], from: number) => string,
  separator: string,
): string {
  let text = '';
  for (let from = 0; from < items.length; from += BLOCK_ITEMS)
    text += (from > 0 ? separator : '') + write(items.slice(from, from + BLOCK_ITEMS), from);
  return text;
}

/**
 * `items.map(write).join(separator)`, a block at a time. The small strings then die young, where
 * the garbage collector would otherwise copy every one of them.
 */
export function joinAll<T>(
  items: readonly T[],
  write: (item: T, index: number) => string,
  separator = '',
): string {
  const writeBlock = (block: T[], from: number): string =>
    block.map((item, at) => write(item, from + at)).join(separator);
  return joinBlocks(items, writeBlock, separator);
}
