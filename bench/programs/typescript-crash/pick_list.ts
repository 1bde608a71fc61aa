interface Product {
  sku: string;
  name: string;
  aisle: number;
  grams: number;
}

interface PickLine {
  product: Product;
  quantity: number;
}

const PRODUCTS: Product[] = [
  { sku: "BLT-100", name: "Hex bolt", aisle: 4, grams: 22 },
  { sku: "WSH-020", name: "Washer", aisle: 5, grams: 3 },
  { sku: "hng-310", name: "Gate hinge", aisle: 2, grams: 410 },
  { sku: "GLU-007", name: "Wood glue", aisle: 9, grams: 260 },
  { sku: "Brk-055", name: "Shelf bracket", aisle: 1, grams: 135 },
];

/** The canonical form of a SKU. Case and surrounding spaces are not significant. */
function canonical(sku: string): string {
  return sku.trim().toUpperCase();
}

/** Indexes the catalogue so that products can be found by SKU. */
function indexProducts(products: Product[]): Map<string, Product> {
  const index = new Map<string, Product>();
  for (const product of products) {
    index.set(product.sku, product);
  }
  return index;
}

/** Turns order lines for catalogue products into picks, adding up repeated SKUs. */
function collectPicks(lines: [string, number][], index: Map<string, Product>): PickLine[] {
  const quantities = new Map<string, number>();
  for (const [sku, quantity] of lines) {
    const key = canonical(sku);
    quantities.set(key, (quantities.get(key) ?? 0) + quantity);
  }
  return [...quantities].map(([key, quantity]) => ({ product: index.get(key)!, quantity }));
}

/** The picks in the order a picker walks past them: lowest aisle first. */
function walkingOrder(picks: PickLine[]): PickLine[] {
  return [...picks].sort((a, b) => a.product.aisle - b.product.aisle);
}

/** The weight of all the picks, in grams. */
function totalGrams(picks: PickLine[]): number {
  return picks.reduce((sum, pick) => sum + pick.product.grams * pick.quantity, 0);
}

function main(): void {
  const order: [string, number][] = [
    ["BLT-100", 12],
    ["glu-007 ", 1],
    ["HNG-310", 2],
    ["WSH-020", 24],
    ["blt-100", 8],
    ["BRK-055", 4],
  ];
  const picks = walkingOrder(collectPicks(order, indexProducts(PRODUCTS)));
  for (const { product, quantity } of picks) {
    console.log(`aisle ${product.aisle}: ${quantity} x ${product.name}`);
  }
  console.log(`parcel weight: ${totalGrams(picks)} g`);
}

main();
