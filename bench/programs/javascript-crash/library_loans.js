'use strict';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Whole days from one ISO date to another; negative if `to` is earlier. */
function daysBetween(from, to) {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

/** Formats an amount in cents as dollars. */
function money(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

class LoanDesk {
  constructor(policy) {
    this.policy = policy;
    this.loans = [];
  }

  /** Records a finished loan. */
  record(member, title, due, returned) {
    this.loans.push({ member, title, due, returned });
  }

  /** The fine in cents: a daily rate for each late day after the grace period, capped per loan. */
  fineFor(loan) {
    const { graceDays, centsPerDay, capCents } = this.policy;
    const chargeable = Math.max(0, daysBetween(loan.due, loan.returned) - graceDays);
    return Math.min(capCents, chargeable * centsPerDay);
  }

  /** The member's loans, in the order they were recorded. */
  loansOf(member) {
    return this.loans.filter((loan) => loan.member === member);
  }

  /** Every member with a loan on record, alphabetically. */
  members() {
    return [...new Set(this.loans.map((loan) => loan.member))].sort();
  }
}

/** The lines of a member's statement: each loan with its fine, then the total. */
function statement(desk, member) {
  const loans = desk.loansOf(member);
  const fines = loans.map(desk.fineFor);
  const lines = loans.map((loan, i) => `  ${loan.title.padEnd(20)}${money(fines[i])}`);
  const total = fines.reduce((sum, fine) => sum + fine, 0);
  return [member, ...lines, `  ${'Total'.padEnd(20)}${money(total)}`];
}

function main() {
  const desk = new LoanDesk({ graceDays: 2, centsPerDay: 25, capCents: 500 });
  desk.record('Noor', 'Middlemarch', '2024-03-01', '2024-03-09');
  desk.record('Abel', 'Kidnapped', '2024-03-04', '2024-03-05');
  desk.record('Noor', 'Persuasion', '2024-03-10', '2024-03-08');
  desk.record('Abel', 'Moby-Dick', '2024-01-15', '2024-03-12');
  desk.record('Wen', 'Dracula', '2024-02-27', '2024-03-03');

  console.log(`${desk.loans.length} loans returned`);
  for (const member of desk.members()) {
    console.log(statement(desk, member).join('\n'));
  }
}

if (require.main === module) main();

module.exports = { LoanDesk, statement };
