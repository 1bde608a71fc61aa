interface Line {
  description: string;
  quantity: number;
  unitCents: number;
  /** Tax rate in percent. Lines that leave it out are taxed at the standard rate. */
  taxPercent?: number;
}

interface Invoice {
  number: string;
  discountPercent: number;
  lines: Line[];
}

const STANDARD_TAX_PERCENT = 20;

/** A percentage of an amount, rounded to the nearest cent. */
function percentOf(cents: number, percent: number): number {
  return Math.round((cents * percent) / 100);
}

/** The price of a line after the invoice's discount and before tax. */
function netCents(line: Line, discountPercent: number): number {
  const listed = line.quantity * line.unitCents;
  return listed - percentOf(listed, discountPercent);
}

/** The tax due on a line, charged on its discounted price. */
function taxCents(line: Line, discountPercent: number): number {
  const rate = line.taxPercent || STANDARD_TAX_PERCENT;
  return percentOf(netCents(line, discountPercent), rate);
}

/** One row of the printed invoice: a label, then amounts in columns. */
function row(label: string, ...amounts: number[]): string {
  return label.padEnd(18) + amounts.map((cents) => (cents / 100).toFixed(2).padStart(9)).join("");
}

/** Renders the net, tax and gross amounts of each line, followed by their totals. */
function render(invoice: Invoice): string {
  const rows = [`Invoice ${invoice.number}`];
  let netTotal = 0;
  let taxTotal = 0;
  for (const line of invoice.lines) {
    const net = netCents(line, invoice.discountPercent);
    const tax = taxCents(line, invoice.discountPercent);
    rows.push(row(line.description, net, tax, net + tax));
    netTotal += net;
    taxTotal += tax;
  }
  rows.push(row("Total", netTotal, taxTotal, netTotal + taxTotal));
  return rows.join("\n");
}

const invoices: Invoice[] = [
  {
    number: "A-1041",
    discountPercent: 0,
    lines: [
      { description: "Desk lamp", quantity: 2, unitCents: 3450 },
      { description: "Child car seat", quantity: 1, unitCents: 8900, taxPercent: 5 },
    ],
  },
  {
    number: "A-1042",
    discountPercent: 10,
    lines: [
      { description: "Road atlas", quantity: 3, unitCents: 1299, taxPercent: 0 },
      { description: "Marker pens", quantity: 12, unitCents: 185 },
    ],
  },
];

console.log(invoices.map(render).join("\n\n"));
