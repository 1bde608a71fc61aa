const BUDGET_MS = 500;

const REQUESTS = [
  ['/search', 120], ['/login', 45], ['/search', 95], ['/export', 800],
  ['/search', 310], ['/login', 52], ['/export', 1450], ['/search', 88],
  ['/login', 38], ['/export', 920], ['/search', 1020], ['/login', 61],
  ['/export', 2300], ['/search', 140], ['/login', 47], ['/export', 760],
];

/** Groups [route, milliseconds] pairs into a Map from route to its durations. */
function groupByRoute(requests) {
  const groups = new Map();
  for (const [route, ms] of requests) {
    if (!groups.has(route)) groups.set(route, []);
    groups.get(route).push(ms);
  }
  return groups;
}

/**
 * The nearest-rank percentile: the smallest sample that at least p percent of
 * the samples are less than or equal to. Leaves `samples` unchanged.
 */
function percentile(samples, p) {
  const ordered = [...samples].sort();
  const rank = Math.ceil((p * ordered.length) / 100);
  return ordered[Math.max(rank, 1) - 1];
}

/** Count, rounded mean, median and 90th percentile of some durations. */
function summarise(samples) {
  const total = samples.reduce((sum, ms) => sum + ms, 0);
  return {
    count: samples.length,
    mean: Math.round(total / samples.length),
    p50: percentile(samples, 50),
    p90: percentile(samples, 90),
  };
}

/** One report line. A route is slow when its 90th percentile exceeds the budget. */
function formatRoute(route, { count, mean, p50, p90 }) {
  const verdict = p90 > BUDGET_MS ? 'slow' : 'ok';
  return `${route.padEnd(8)} n=${count} mean=${mean} p50=${p50} p90=${p90} ${verdict}`;
}

const groups = groupByRoute(REQUESTS);
for (const route of [...groups.keys()].sort()) {
  console.log(formatRoute(route, summarise(groups.get(route))));
}
console.log(formatRoute('all', summarise(REQUESTS.map(([, ms]) => ms))));
