// What the list holds: pairs, and passages that have none, where a person can add one.

const ORDERS = {
  text: (one, other) =>
    one.passage.number - other.passage.number ||
    (one.pair?.answer[0] ?? 0) - (other.pair?.answer[0] ?? 0) ||
    (one.pair?.id ?? 0) - (other.pair?.id ?? 0),
  score: (one, other) => (other.pair?.score ?? -1) - (one.pair?.score ?? -1) || ORDERS.text(one, other),
};

export const pairItem = (session, pair) => ({ key: `pair-${pair.id}`, pair, passage: session.passages[pair.passage] });

/** The current item stays listed whatever happens to it, so that it never vanishes mid-read. */
export function listItems(session, filter, order, currentKey) {
  const counts = { all: 0, undecided: 0, kept: 0, rejected: 0 };
  const [items, used] = [[], new Set()];
  for (const pair of session.pairs.values()) {
    const item = pairItem(session, pair);
    const matches = !pair.duplicate && (filter === "all" || filter === pair.decision);
    if (matches || item.key === currentKey) items.push(item);
    if (pair.duplicate) continue;
    counts.all += 1;
    counts[pair.decision] += 1;
    used.add(pair.passage);
  }
  for (const passage of session.passages.slice(0, session.review.passages_done)) {
    const key = `passage-${passage.number}`;
    if ((filter === "all" && !used.has(passage.number)) || key === currentKey) items.push({ key, pair: null, passage });
  }
  return { items: items.sort(ORDERS[order]), counts };
}
