// Spans are [start, end) in Unicode code points, as in the API. JavaScript counts UTF-16 units.

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

export const codePoints = (text) => Array.from(text).length;

export const textOf = (text, [start, end]) => Array.from(text).slice(start, end).join("");

export const overlaps = (one, other) => one[0] < other[1] && other[0] < one[1];

export const covering = (one, other) => [Math.min(one[0], other[0]), Math.max(one[1], other[1])];

/** The spans of words, marks and whole emoji, with their accents and joiners. */
export function wordsOf(text) {
  const words = [];
  let start = 0;
  for (const { segment } of segmenter.segment(text)) {
    const end = start + codePoints(segment);
    if (segment.trim()) words.push([start, end]);
    start = end;
  }
  return words;
}

/** The span grown or trimmed to whole words, or null if it touches none. */
export function snap(words, span) {
  const touched = words.filter((word) => overlaps(word, span));
  return touched.length ? covering(touched[0], touched.at(-1)) : null;
}

export function areNeighbours(text, one, other) {
  const gap = [Math.min(one[1], other[1]), Math.max(one[0], other[0])];
  return !overlaps(one, other) && ["", " ", "-"].includes(textOf(text, gap));
}

/** What is left of the spans outside `hole`. */
export function without(words, spans, hole) {
  if (!hole) return spans;
  return spans.flatMap((span) => {
    if (!overlaps(span, hole)) return [span];
    const sides = [[span[0], hole[0]], [hole[1], span[1]]];
    return sides.filter(([start, end]) => start < end).flatMap((side) => {
      const whole = snap(words, side);
      return whole ? [[Math.max(whole[0], side[0]), Math.min(whole[1], side[1])]] : [];
    });
  });
}

/** In order, with neighbours joined into phrases. */
export function joined(text, spans) {
  const phrases = [];
  for (const span of spans.toSorted((one, other) => one[0] - other[0])) {
    const last = phrases.at(-1);
    const touches = last && (overlaps(last, span) || areNeighbours(text, last, span));
    phrases.push(touches ? covering(phrases.pop(), span) : span);
  }
  return phrases;
}
