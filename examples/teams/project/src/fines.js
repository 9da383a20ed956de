import { daysLate } from './loans.js';

const DOLLARS_A_DAY = 0.25;
const MAX_DOLLARS = 5;

export function fineInDollars(loan, today) {
  return Math.min(MAX_DOLLARS, daysLate(loan, today) * DOLLARS_A_DAY);
}
