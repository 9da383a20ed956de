export const LOAN_DAYS = 14;

/** Days are whole numbers, counted from the library's opening. */
export function lend(book, today) {
  return { book, dueDay: today + LOAN_DAYS };
}

export function daysLate(loan, today) {
  return Math.max(0, today - loan.dueDay);
}
